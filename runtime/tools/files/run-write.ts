import type { Session } from "../../session/session.ts";
import { rootHolding } from "../../session/workspace.ts";
import { isUtf8 } from "../../support/byte-text.ts";
import { contentHash } from "../../support/ids.ts";
import { dirname } from "../../support/path-syntax.ts";
import { decode, encode } from "../../support/text.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { describe, knowledgeOf, previewRewrite, type Rewrite, readForRewrite, refuseMarker } from "./rewrite.ts";
import { showFile } from "./run-read.ts";
import { explained, findTarget } from "./target.ts";
import type { WriteInput } from "./write.ts";

const REFUSAL_BUDGET = 16_000;

/** The model sees neither a byte-order mark nor line endings, so the file keeps those it has. */
function inStyleOf(before: Uint8Array, content: string): string {
  const hasMark = before[0] === 0xef && before[1] === 0xbb && before[2] === 0xbf;
  const mark = hasMark && !content.startsWith("\ufeff") ? "\ufeff" : "";
  if (!before.includes(13) || content.includes("\r")) return mark + content;
  const lines = decode(before).split("\n").slice(0, -1);
  const usual = lines.filter((line) => line.endsWith("\r")).length * 2 > lines.length ? "\r" : "";
  const known = new Set(lines);
  return (
    mark +
    content.replace(/([^\n]*)\n|[^\n]+$/g, (whole: string, line: string | undefined) => {
      if (line === undefined) return whole;
      const other = usual ? line : `${line}\r`;
      return `${known.has(other) && !known.has(line + usual) ? other : line + usual}\n`;
    })
  );
}

async function planWrite(
  { path, content }: WriteInput,
  context: Pick<ToolContext, "session" | "budget">,
  { quote }: { quote: boolean },
): Promise<Rewrite> {
  const { session } = context;
  if (path.endsWith("/")) throw new ToolError("not_a_file", `${path} names a folder. Name a file inside it.`);
  const target = await findTarget(session, path);
  const before = await readForRewrite(session, target);
  const plan = { target, before, after: encode(before ? inStyleOf(before, content) : content) };
  refuseMarker(plan);
  if (!before?.length) return plan;
  if (!isUtf8(before) && /[^\0-\x7f]/.test(content))
    throw new ToolError("not_utf8", `${target.shown} is not UTF-8, so this would corrupt it. Use edit on ASCII parts.`);
  const knowledge = await knowledgeOf(session, target.real, before);
  if (knowledge === "current" || (await contentHash(before)) === (await contentHash(plan.after))) return plan;

  const cause = knowledge === "stale" ? "has changed since you read it" : "exists and you have not read all of it";
  const refusal = `${target.shown} ${cause}, so nothing was written.`;
  if (!quote) throw new ToolError("unseen_content", refusal);
  const budget = Math.min(context.budget, REFUSAL_BUDGET) - refusal.length - 100;
  const { text, seen } = await showFile(target, {}, { session, budget });
  const advice = seen ? "Write again, keeping what should stay, or use edit." : "Use edit, or read the rest first.";
  throw new ToolError("unseen_content", `${refusal} ${advice} On disk:\n${text}`, seen);
}

export function previewWrite(input: WriteInput, session: Session): Promise<string> {
  return previewRewrite(session, input.path, async () => {
    // Outside the workspace the error goes to the person, so it must not count as shown to the model.
    const quote = rootHolding(session.workspace, (await findTarget(session, input.path)).real) !== undefined;
    return planWrite(input, { session, budget: REFUSAL_BUDGET }, { quote });
  });
}

export function runWrite(input: WriteInput, context: ToolContext): Promise<ToolOutput> {
  const { files } = context.session.host;
  return explained(input.path, async () => {
    const plan = await planWrite(input, context, { quote: true });
    const { target, before, after } = plan;
    if (!before) await files.makeDirectory(dirname(target.real));
    await files.write(target.real, after);
    return {
      text: `${before ? "Wrote" : "Created"} ${target.shown}.`,
      details: describe(plan),
      seen: { [target.real]: await contentHash(after) },
    };
  });
}
