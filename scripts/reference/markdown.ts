const GENERATED = "<!-- Written by `npm run docs`. Change the code, not this page. -->";

export function code(text: string): string {
  return `\`${text}\``;
}

export function sentence(text: string): string {
  return text.replace(/^[a-z](?![\w-]*[.(/])/, (letter) => letter.toUpperCase());
}

export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [headings, headings.map(() => "---"), ...rows].map(line).join("\n");
}

export function page(blocks: string[]): string {
  return `${[GENERATED, ...blocks].join("\n\n")}\n`;
}
