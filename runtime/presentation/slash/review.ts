import type { Reversal } from "../../protocol/changes.ts";
import type { Command, CommandReply } from "../../protocol/commands.ts";
import { oneLine } from "../../support/text.ts";
import { dotted, formatAge } from "../format.ts";
import { type Choice, type Content, plain, type SlashContext } from "../front-end.ts";
import { relayed } from "../relayed.ts";
import { type Phrase, t } from "../words.ts";
import { turnNumber } from "./arguments.ts";
import { confirm } from "./confirm.ts";

type Reversing = Command<"undo" | "redo" | "restore">;

export const REVIEW_STATES: Record<CommandReply<"change">["state"], Phrase> = {
  pending: "to review",
  accepted: "accepted",
  undone: "undone",
  partly_undone: "partly undone",
};

function reviewActions(): { key: string; label: string }[] {
  return [
    { key: "a", label: t("accept") },
    { key: "u", label: t("undo") },
  ];
}

function patchContent(patch: string): Content {
  return patch ? { kind: "diff", text: patch } : plain(t("No files changed."));
}

export function hunkPatch(oldStart: number, newStart: number, lines: string[]): string {
  const count = (sign: string): number => lines.filter((line) => line[0] === " " || line[0] === sign).length;
  return [`@@ -${oldStart},${count("-")} +${newStart},${count("+")} @@`, ...lines, ""].join("\n");
}

function describe({ files, conflicts, notes }: Reversal): Content[] {
  const lines = conflicts.length > 0 ? conflicts.map(({ path, reason }) => `${path}: ${relayed(reason)}`) : files;
  return [lines.join("\n"), ...notes.map(relayed)].filter(Boolean).map(plain);
}

/** Resolves to whether it was applied. */
export async function reverse(context: SlashContext, command: Reversing, done: Phrase): Promise<boolean> {
  const { client, status, front } = context;
  const reversal = await client.send(status.id, command);
  switch (reversal.outcome) {
    case "previewed":
    case "needs_confirmation": {
      const title = reversal.files.length > 0 ? t("Change {0} file{s}?", reversal.files.length) : t("Go ahead?");
      const agreed = await confirm(front, title, ...describe(reversal));
      return agreed && reverse(context, { ...command, preview: false, confirm: true }, done);
    }
    case "conflict": {
      const title = t("Later edits overlap, so nothing was changed");
      const rest = reversal.files.filter((file) => !reversal.conflicts.some(({ path }) => path === file));
      if (rest.length === 0 || command.skipConflicts) return front.show(title, ...describe(reversal)).then(() => false);
      const offer = plain(t("Leave these as they are, and reverse the other {0} file{s}?", rest.length));
      const agreed = await confirm(front, title, ...describe(reversal), offer);
      return agreed && reverse(context, { ...command, skipConflicts: true }, done);
    }
    case "nothing":
      front.say(relayed(reversal.notes.join(" ")) || t("There is nothing to reverse."));
      return false;
    case "applied":
      front.say(dotted(t(done), oneLine(reversal.files.join(", "), 200), ...reversal.notes.map(relayed)));
      return true;
  }
}

async function reviewHunks(context: SlashContext, id: string): Promise<void> {
  const { client, status, front } = context;
  for (let initial = 0; ; ) {
    const { path, hunks } = await client.send(status.id, { type: "change", id });
    if (hunks.length === 0) return front.say(t("This change has no lines to show."));
    const choices = hunks.map(({ oldStart, newStart, lines, undone, accepted }, index) => ({
      label: t("Hunk {0} at line {1}", index + 1, newStart),
      hint: t(undone ? "undone" : accepted ? "accepted" : "to review"),
      value: index + 1,
      preview: async () => [patchContent(hunkPatch(oldStart, newStart, lines))],
    }));
    const picked = await front.choose({ title: path, choices, initial, actions: reviewActions() });
    if (!picked) return;
    const hunk = picked.value;
    if (picked.action === "u") await reverse(context, { type: "undo", id, hunk }, "Undone");
    if (picked.action === "a") await client.send(status.id, { type: "accept", id, hunk });
    initial = picked.index + 1;
  }
}

export async function reviewChanges(context: SlashContext): Promise<void> {
  const { client, status, front } = context;
  for (let initial: number | undefined; ; ) {
    const { changes } = await client.send(status.id, { type: "changes" });
    if (changes.length === 0) return front.say(t("No files changed."));
    const choices = changes.map(({ id, path, state, turn, cause }) => ({
      label: path,
      hint: dotted(t(REVIEW_STATES[state]), t("turn {0}", turn), cause.tool, id),
      value: id,
      preview: async () => [patchContent((await client.send(status.id, { type: "change", id })).patch)],
    }));
    initial ??= changes.findIndex(({ state }) => state === "pending");
    const picked = await front.choose({ title: t("Changes"), choices, initial, actions: reviewActions() });
    if (!picked) return;
    if (picked.action === "a") await client.send(status.id, { type: "accept", id: picked.value });
    else if (picked.action === "u") await reverse(context, { type: "undo", id: picked.value }, "Undone");
    else await reviewHunks(context, picked.value);
    initial = picked.index + (picked.action ? 1 : 0);
  }
}

export async function showDiff({ client, status, front }: SlashContext, turn: string): Promise<void> {
  const { patch } = await client.send(status.id, { type: "diff", turn: turn ? turnNumber(turn) : undefined });
  if (patch) await front.show(t("Changes"), patchContent(patch));
  else front.say(t("No files changed."));
}

export async function accept({ client, status, front }: SlashContext, id: string): Promise<void> {
  const { accepted } = await client.send(status.id, { type: "accept", id: id || undefined });
  front.say(t("Accepted {0} change{s}.", accepted.length));
}

export async function undo(context: SlashContext, target: string): Promise<void> {
  const { changes } = await context.client.send(context.status.id, { type: "changes" });
  const named = changes.some(({ id }) => id === target) ? { id: target } : { file: target || undefined };
  await reverse(context, { type: "undo", ...named }, "Undone");
}

export async function redo(context: SlashContext): Promise<void> {
  await reverse(context, { type: "redo" }, "Redone");
}

export async function restore(context: SlashContext, named: string): Promise<void> {
  const { client, status, front, transcript } = context;
  const { checkpoints } = await client.send(status.id, { type: "checkpoints" });
  if (checkpoints.length === 0) return front.say(t("There is no turn to go back to yet."));
  const choices = checkpoints.toReversed().map(({ turn, at, prompt, files, branch }) => ({
    label: `${turn}  ${oneLine(prompt, 60)}`,
    hint: dotted(t("{0} file{s}", files.length), formatAge(at), branch),
    value: turn,
    preview: async () => [patchContent((await client.send(status.id, { type: "diff", turn })).patch)],
  }));
  const turn = named
    ? turnNumber(named)
    : (await front.choose({ title: t("Go back to before a turn"), choices }))?.value;
  if (turn === undefined) return;
  const scopes: Choice<"both" | "files" | "conversation">[] = [
    { label: t("Files and conversation"), value: "both" },
    { label: t("Files only"), value: "files" },
    { label: t("Conversation only"), value: "conversation" },
  ];
  const what = (await front.choose({ title: t("Go back to before turn {0}", turn), choices: scopes }))?.value;
  if (!what) return;
  const typed = transcript.items.find((item) => item.turn === turn && item.kind === "user");
  const prompt = typed?.kind === "user" ? typed.text : checkpoints.find((point) => point.turn === turn)?.prompt;
  const applied = await reverse(context, { type: "restore", turn, what, preview: true }, "Restored");
  if (applied && what !== "files" && prompt) front.draft(prompt);
}
