import { Language, type Node, Parser } from "web-tree-sitter";
import type { Host } from "../../ports/host.ts";
import type { SymbolKind } from "../../protocol/code.ts";
import { TillerError } from "../../support/errors.ts";
import type { Grammar } from "./grammars.ts";
import type { Outline } from "./outline.ts";
import { type Role, SYNTAX } from "./syntax.ts";
import { LONGEST_NAME } from "./words.ts";

/** Error recovery can take minutes on text that is not what its name says. Such a file is indexed as text. */
const PARSE_LIMIT_MS = 3000;
const FUNCTIONS: readonly Role[] = ["function", "method", "initializer", "body"];
const NAME_FIELDS = ["name", "declarator", "left", "property"];
/** In C, `struct point p` names a type without defining it. */
const NEEDS_BODY = /_specifier$/;

interface Reader {
  parser: Parser;
  roles: Map<string, Role>;
}

let runtime: Promise<void> | undefined;
const readers = new Map<Grammar, Promise<Reader>>();

async function asset({ files, system }: Host, name: string): Promise<Uint8Array> {
  const path = `${system.assetDirectory}/grammars/${name}.wasm.gz`;
  const bytes = await files.read(path);
  if (!bytes) throw new TillerError("failed", `${path} is missing. Install Tiller again.`);
  const unpacked = new Blob([new Uint8Array(bytes)]).stream().pipeThrough(new DecompressionStream("gzip"));
  // A Response would gather these, but it is slow to load.
  const parts: Uint8Array<ArrayBuffer>[] = [];
  await unpacked.pipeTo(new WritableStream({ write: (part) => void parts.push(part) }));
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}

async function openReader(host: Host, grammar: Grammar): Promise<Reader> {
  runtime ??= asset(host, "parser").then((bytes) =>
    Parser.init({ wasmBinary: new Uint8Array(bytes).buffer, locateFile: (name) => name }),
  );
  await runtime;
  const parser = new Parser().setLanguage(await Language.load(await asset(host, grammar)));
  const roles = Object.entries(SYNTAX[grammar]).flatMap(([role, types]) =>
    types.split(" ").map((type) => [type, role as Role] as const),
  );
  return { parser, roles: new Map(roles) };
}

/** Follows a definition down to its name, through C's declarators and qualifiers. */
function nameOf(definition: Node): { node: Node; qualifier: string | undefined } | undefined {
  let qualifier: string | undefined;
  for (let node: Node | null = definition; node; ) {
    const { type }: Node = node;
    if (type === "qualified_identifier") qualifier = node.childForFieldName("scope")?.text;
    else if (type.endsWith("identifier")) return { node, qualifier };
    let next: Node | null = null;
    for (const field of NAME_FIELDS) next ??= node.childForFieldName(field);
    node = next ?? (/^(reference|parenthesized)_declarator$/.test(type) ? node.lastNamedChild : null);
  }
  return undefined;
}

/** The type that a Rust `impl` block or a Go method belongs to. */
function ownerIn(node: Node | null): string | undefined {
  return node?.descendantsOfType("type_identifier")[0]?.text;
}

function kindOf(node: Node, role: SymbolKind, inFunction: boolean): SymbolKind | undefined {
  if (NEEDS_BODY.test(node.type) && !node.childForFieldName("body")) return undefined;
  if (role === "prototype") return inFunction ? undefined : role;
  if (role !== "variable") return role;
  const value = node.childForFieldName("value") ?? node.childForFieldName("right");
  if (value && /function/.test(value.type)) return "function";
  return inFunction || node.type === "assignment_expression" ? undefined : role;
}

function isRequire(node: Node, role: Role): boolean {
  return role === "variable" && node.type === "variable_declarator" && /^[^=]*=\s*require\s*\(/.test(node.text);
}

function outlineOf(root: Node, roles: Reader["roles"]): Outline {
  const outline: Outline = { definitions: [], prose: [], imports: [] };
  const open: { end: number; container: string; inFunction: boolean }[] = [];
  let lastName = -1;
  for (const node of root.descendantsOfType([...roles.keys()])) {
    const { startIndex: start } = node;
    if (start < Math.max(outline.imports.at(-1) ?? 0, outline.prose.at(-1) ?? 0)) continue;
    const role = roles.get(node.type);
    if (!role) continue;
    while ((open.at(-1)?.end ?? Infinity) <= start) open.pop();
    const { container = "", inFunction = false } = open.at(-1) ?? {};
    if (role === "prose") outline.prose.push(start, node.endIndex);
    else if (role === "import" || (!inFunction && isRequire(node, role))) outline.imports.push(start, node.endIndex);
    else if (role === "body") open.push({ end: node.endIndex, container, inFunction: true });
    else if (role === "scope")
      open.push({ end: node.endIndex, container: ownerIn(node.childForFieldName("type")) ?? "", inFunction });
    else {
      const kind = kindOf(node, role, inFunction);
      const named = kind && nameOf(node);
      if (!named || named.node.startIndex === lastName) continue;
      lastName = named.node.startIndex;
      const name = named.node.text;
      const owner = named.qualifier ?? ownerIn(node.childForFieldName("receiver")) ?? container;
      const shown = kind === "function" && owner && !inFunction ? "method" : kind;
      if (name && name.length <= LONGEST_NAME)
        outline.definitions.push([name, shown, named.node.startPosition.row + 1, owner, inFunction ? 1 : 0]);
      const isFunction = FUNCTIONS.includes(kind);
      const lends = !isFunction && kind !== "module";
      open.push({ end: node.endIndex, container: lends ? name : owner, inFunction: inFunction || isFunction });
    }
  }
  return outline;
}

/** Undefined when the text could not be parsed in time. */
export async function parseOutline(host: Host, grammar: Grammar, text: string): Promise<Outline | undefined> {
  const opening = readers.get(grammar) ?? openReader(host, grammar);
  readers.set(grammar, opening);
  const { parser, roles } = await opening;
  const deadline = host.clock.now() + PARSE_LIMIT_MS;
  const tree = parser.parse(text, null, { progressCallback: () => host.clock.now() > deadline });
  if (!tree) {
    parser.reset();
    return undefined;
  }
  try {
    return outlineOf(tree.rootNode, roles);
  } finally {
    tree.delete();
  }
}
