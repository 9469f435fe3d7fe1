import { redactorFor } from "../../policy/redact.ts";
import type { Session } from "../../session/session.ts";
import { contentHash } from "../../support/ids.ts";
import { ToolError, type ToolOutput } from "../tool.ts";
import { applyEdits } from "./apply-edits.ts";
import type { EditInput } from "./edit.ts";
import { describe, knowledgeOf, previewRewrite, type Rewrite, readForRewrite, refuseMarker } from "./rewrite.ts";
import { explained, findTarget, notFound } from "./target.ts";

type EditPlan = Rewrite & { before: Uint8Array<ArrayBuffer>; notes: string[] };

async function planEdit({ path, edits }: EditInput, session: Session): Promise<EditPlan> {
  const target = await findTarget(session, path);
  const before = await readForRewrite(session, target);
  if (!before) {
    if (edits[0]?.old === "") throw new ToolError("not_found", `${target.shown} does not exist. Create it with write.`);
    throw await notFound(session, target);
  }
  const { bytes, replacements, notes } = applyEdits(before, edits, (await redactorFor(session)).redact);
  if (edits.some((edit) => edit.all)) notes.unshift(`Replaced ${replacements}.`);
  const plan = { target, before, after: bytes, notes };
  refuseMarker(plan);
  return plan;
}

export function previewEdit(input: EditInput, session: Session): Promise<string> {
  return previewRewrite(session, input.path, () => planEdit(input, session));
}

export function runEdit(input: EditInput, session: Session): Promise<ToolOutput> {
  return explained(input.path, async () => {
    const plan = await planEdit(input, session);
    const { target, before, after, notes } = plan;
    // Hashing takes place on another thread, meanwhile.
    const [knowledge, hash] = await Promise.all([
      knowledgeOf(session, target.real, before),
      contentHash(after),
      session.host.files.write(target.real, after),
    ]);
    if (knowledge === "stale") notes.push("It has other changes since you read it.");
    return {
      text: [`Edited ${target.shown}.`, ...notes].join(" "),
      details: describe(plan),
      seen: knowledge === "current" ? { [target.real]: hash } : undefined,
    };
  });
}
