import { addsMarker } from "../../policy/redact.ts";
import type { ToolDetails } from "../../protocol/tools.ts";
import { seenHashes } from "../../session/seen.ts";
import type { Session } from "../../session/session.ts";
import { rootHolding } from "../../session/workspace.ts";
import { diffFile, isBinary } from "../../support/diff.ts";
import { contentHash } from "../../support/ids.ts";
import { decode } from "../../support/text.ts";
import { ToolError } from "../tool.ts";
import { explained, findTarget, notText, refuseHidden, refuseSpecial, type Target } from "./target.ts";

// What edit and write share.

export interface Rewrite {
  target: Target;
  before: Uint8Array<ArrayBuffer> | undefined;
  after: Uint8Array<ArrayBuffer>;
}

const MAX_REWRITE_BYTES = 64_000_000;

/** The target's bytes, if it exists and may be rewritten. */
export async function readForRewrite(session: Session, target: Target): Promise<Uint8Array<ArrayBuffer> | undefined> {
  if (!target.info) return undefined;
  // Errors quote the file, so one that is hidden needs an approved read first.
  if (!session.view(seenHashes).has(target.real)) await refuseHidden(session, target.real);
  refuseSpecial(target);
  if (target.info.kind === "directory")
    throw new ToolError("not_a_file", `${target.shown} is a folder. Name a file inside it.`);
  if (target.info.size > MAX_REWRITE_BYTES)
    throw new ToolError("too_large", `${target.shown} is over ${MAX_REWRITE_BYTES / 1e6} MB. Change it with bash.`);
  const bytes = await session.host.files.read(target.real);
  if (bytes && isBinary(bytes)) throw notText(target, bytes);
  return bytes;
}

/** How the model's knowledge of a file compares with its bytes. */
export async function knowledgeOf(
  session: Session,
  real: string,
  bytes: Uint8Array<ArrayBuffer>,
): Promise<"current" | "stale" | "none"> {
  const known = session.view(seenHashes).get(real);
  if (known === undefined) return "none";
  return known === (await contentHash(bytes)) ? "current" : "stale";
}

export function refuseMarker({ before, after }: Rewrite): void {
  const text = decode(after);
  if (addsMarker("", text) && addsMarker(before ? decode(before) : "", text))
    throw new ToolError(
      "redaction_marker",
      "That would write a redaction marker in place of a secret. Use edit, and leave the secret out of old and new.",
    );
}

export function describe({ target, before, after }: Rewrite): ToolDetails {
  const { text, added, removed } = diffFile(target.shown, before, after);
  return { summary: `+${added} -${removed}`, diff: text };
}

export function previewRewrite(session: Session, path: string, plan: () => Promise<Rewrite>): Promise<string> {
  return explained(path, async () => {
    try {
      return describe(await plan()).diff ?? "";
    } catch (error) {
      // Errors quote the file, and nobody has yet agreed to the model reading one outside the workspace.
      const inside = rootHolding(session.workspace, (await findTarget(session, path)).real);
      if (inside || !(error instanceof ToolError)) throw error;
      return `This call will change nothing. It fails with: ${error.message}`;
    }
  });
}
