import { redactorFor } from "../policy/redact.ts";
import type { Handlers } from "../protocol/command.ts";
import type { turnCommands, Words } from "../protocol/turns.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { waitingIn } from "../session/waiting.ts";
import { TillerError } from "../support/errors.ts";
import { uniqueName } from "../support/ids.ts";
import { type QueuedInput, queuedInput } from "./queue.ts";
import { beginTask, type Prompt, requireModel } from "./task.ts";
import { turnsOf } from "./turns.ts";

const MAX_PROMPT_CHARACTERS = 10_000_000;

async function compose(session: Session, { prompt, images = [], attachments = [] }: Words): Promise<Prompt> {
  if (prompt.length > MAX_PROMPT_CHARACTERS) {
    throw new TillerError(
      "too_large",
      "The prompt is over 10 million characters. Save it to a file and name the file.",
    );
  }
  const attached =
    attachments.length > 0 ? await (await import("./attachments.ts")).readAttachments(session, attachments) : [];
  const redactor = await redactorFor(session);
  const words = redactor.redact(prompt);
  const files = attached.map((file, index) => redactor.redact(`\n\nAttached ${attachments[index]}:\n${file.text}`));
  const allImages = [...images, ...attached.flatMap((file) => file.images ?? [])];
  return {
    text: words + files.join(""),
    wordsEnd: files.length > 0 ? words.length : undefined,
    images: allImages.length > 0 ? allImages : undefined,
  };
}

async function submit(
  session: Session,
  kind: QueuedInput["kind"],
  words: Words,
  answerWithinMs?: number,
): Promise<{ turn?: number; queued?: string }> {
  await requireModel(session);
  const prompt = await compose(session, words);
  const turns = turnsOf(session);
  if (!turns.busy) {
    waitingIn(session).limitMs = answerWithinMs;
    return { turn: await turns.start((turn) => beginTask(turn, prompt)) };
  }
  const id = uniqueName(4);
  await session.record({ type: "input_queued", id, kind, ...prompt });
  await turns.startQueued();
  return { queued: id };
}

export const turnHandlers: Handlers<typeof turnCommands, Session> = {
  prompt: (input, session) => submit(session, "follow_up", input, input.answerWithinMs),

  steer: (words, session) => submit(session, "steer", words),

  async withdraw({ id }, session) {
    const waiting = session.view(queuedInput).get(id);
    if (!waiting)
      throw new TillerError("not_found", "That message is no longer queued; the model may have it already.");
    await session.record({ type: "input_withdrawn", id });
    return { text: waiting.text.slice(0, waiting.wordsEnd) };
  },

  async interrupt(_, session) {
    await turnsOf(session).interrupt();
    return {};
  },

  async answer({ id, answer }, session) {
    waitingIn(session).settle(id, answer);
    return {};
  },

  async run({ command }, session) {
    if (session.loaded.problem) throw session.loaded.problem;
    const { runUserCommand } = await import("../tools/user-command.ts");
    const number = await turnsOf(session).start(async (turn) => async () => {
      const { text } = await runUserCommand(turn, command);
      const shown = (await redactorFor(session)).redact(command);
      await tellModel(session, "command", `The user ran \`${shown}\`:\n${text}`);
      turn.signal.throwIfAborted();
    });
    return { turn: number };
  },
};
