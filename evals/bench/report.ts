/** The entries that a comma-separated option names, or all of them. */
export function pick<Value>(list: string | undefined, table: Record<string, Value>): [string, Value][] {
  const names = list?.split(",") ?? Object.keys(table);
  const unknown = names.find((name) => !Object.hasOwn(table, name));
  if (unknown !== undefined) throw new Error(`There is no "${unknown}". Choose from ${Object.keys(table).join(", ")}.`);
  return Object.entries(table).filter(([name]) => names.includes(name));
}

export function figure(value?: number): string {
  return value === undefined ? "failed" : `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))}`;
}

/** Every column but the first holds figures. */
export function markdownTable(heading: string[], rows: string[][]): string {
  const rule = heading.map((_, column) => (column === 0 ? "---" : "---:"));
  return [heading, rule, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}
