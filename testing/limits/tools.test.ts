import { ruleProblem } from "@tiller/runtime/policy/rule-syntax";
import { analyse } from "@tiller/runtime/policy/shell/analyse";
import { applyEdits } from "@tiller/runtime/tools/files/apply-edits";
import { showImage } from "@tiller/runtime/tools/files/image";
import { startAgent } from "../agent.ts";
import { call, say } from "../script.ts";
import { many, refusing, tryLimits } from "./figures.ts";

const emptyFiles = (count) => Object.fromEntries(many(count, (n) => [`d/f${n}`, ""]));
/** Lines of 100 bytes, and a shorter last one. */
const text = (size) => Buffer.alloc(size, `${"word ".repeat(19)}end.\n`);

/** What the last call gives, to a model whose window limits nothing. */
async function resultOf(files, ...calls) {
  const setup = { files, env: { TILLER_CONTEXT: "20000000" }, options: { sandbox: false } };
  const agent = await startAgent({ ...setup, script: [...calls, say("Done.")] });
  await agent.run();
  return agent.all("tool_finished").at(-1).text;
}
const lacks = async (part, files, ...calls) => !(await resultOf(files, ...calls)).includes(part);

function png(side) {
  const bytes = Buffer.alloc(40);
  bytes.writeUInt32BE(side, 16);
  bytes.write("IEND", 30);
  return bytes;
}

const command = (message, make) => refusing(message, (size) => analyse(make(size), { cwd: "/p", home: "/h", env: {} }));
const read = call("read", { path: "a" });

tryLimits("Tools", {
  "A tool's result": (size) => lacks("characters cut", { a: `${text(size - 1)}.` }, call("bash", { command: "cat a" })),
  "A page of `read`": (size) => {
    // Rows of 1,000 characters with their numbers. The last makes up the page, of which 200 are kept for notes.
    const lines = many(50, (n) => "w".repeat((n < 49 ? 1000 : size - 49_200) - `${n + 1}\t\n`.length));
    return lacks("offset", { a: lines.join("\n") }, read);
  },
  "A line in `read`": (size) => lacks("column", { a: "w".repeat(size) }, read),
  "A page of a folder": (size) => lacks("offset", emptyFiles(size), call("read", { path: "d" })),
  "A file that reading counts as seen": async (size) => {
    const pages = many(Math.ceil(size / 45_000), (n) => call("read", { path: "a", offset: 1 + n * 450, limit: 450 }));
    const readAll = { calls: pages.flatMap(({ calls }) => calls) };
    return (await resultOf({ a: text(size) }, readAll, call("write", { path: "a", content: "" }))).startsWith("Wrote");
  },
  "An image": refusing(/is over/, (size) => showImage("a", "image/jpeg", new Uint8Array(size), size)),
  "A side of a PNG": refusing(/pixels a side/, (size) => showImage("a", "image/png", png(size), 40)),
  async "A file for `edit` or `write`"(size) {
    // Being binary is the next objection, and spares the test the work.
    return lacks("is over", { a: new Uint8Array(size) }, call("edit", { path: "a", edits: [{ old: "a", new: "b" }] }));
  },
  "Edits in one call": refusing(/at most/, (size) =>
    applyEdits(
      Buffer.from(many(size, (n) => `<${n}>`).join("\n")),
      many(size, (n) => ({ old: `<${n}>`, new: "x" })),
    ),
  ),
  "A `grep` pattern": (size) => lacks("must be", { a: "" }, call("grep", { pattern: "w".repeat(size), literal: true })),
  "Lines from `grep`": (size) => lacks("More matches", { a: "w\n".repeat(size) }, call("grep", { pattern: "w" })),
  async "Context round a match"(size) {
    const files = { a: `far\n${"near\n".repeat(size - 1)}match\n` };
    return (await resultOf(files, call("grep", { pattern: "match", context: size }))).includes("far");
  },
  "A line in `grep`": (size) => lacks("Line cut", { a: `${"w".repeat(size)}\n` }, call("grep", { pattern: "w" })),
  "Paths from `glob`": (size) => lacks("more", emptyFiles(size), call("glob", { pattern: "f*" })),
  "A glob, in a call or a rule": (size) => !ruleProblem(`read(${"*".padEnd(size, "w")})`),
  "Stars in one name of a glob": (size) => lacks("stars", { "d/a": "" }, call("glob", { pattern: "*a".repeat(size) })),
  "A shell command": command(/characters long/, (size) => "echo ".padEnd(size, "w")),
  "Subshells in one another": command(/too deeply/, (size) => `${"( ".repeat(size)}ls${" )".repeat(size)}`),
  "Wrappers such as `env` in one another": command(/too deeply/, (size) => `${"env ".repeat(size)}ls`),
  "Programs in a command": command(/too many programs/, (size) => "true;".repeat(size)),
  "Paths in a command": command(/too many files/, (size) => `cat${" a".repeat(size)}`),
});
