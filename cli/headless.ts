import { emptyTotal } from "@tiller/runtime/ledger/total";
import { describeResult } from "@tiller/runtime/presentation/evidence";
import { EXIT_CODES } from "@tiller/runtime/protocol/choices";
import type { Client } from "@tiller/runtime/protocol/client";
import type { Command } from "@tiller/runtime/protocol/commands";
import { turnEnding } from "@tiller/runtime/protocol/ending";
import type { Result, SessionEvent } from "@tiller/runtime/protocol/events";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import type { CliContext } from "./command.ts";
import { print, printJson, warn } from "./print.ts";
import { createProgress } from "./progress.ts";
import { readPipedInput } from "./stdin.ts";
import type { Start } from "./task.ts";

type Stdin = "ignore" | "check" | "wait";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

async function gatherPrompt(given: string | undefined, stdin: Stdin): Promise<string> {
  const piped = stdin === "ignore" ? "" : await readPipedInput(stdin === "wait" || !given);
  const prompt = [given, piped].filter((part) => part?.trim()).join("\n\n");
  if (prompt) return prompt;
  throw new TillerError("usage", 'There is no task. Give one, as in: tiller -p "fix the failing test", or pipe it in.');
}

/** The session to work in, and the last event that is old news. */
async function openSession(context: CliContext, start: Start): Promise<{ id: string; after: number }> {
  const { client, cwd } = context;
  const { resume, continueLast, worktree, options } = start;
  if (resume === true)
    throw new TillerError("usage", "With -p, -r needs a session id. See `tiller session list`, or use -c.");
  if (!resume && !continueLast)
    return { ...(await client.request({ type: "create_session", cwd, worktree, ...options })), after: 0 };
  const wanted = resume ?? (await (await import("./target.ts")).lastSession(context));
  return client.request({ type: "resume_session", id: wanted, ...options });
}

async function openingCommand(client: Client, id: string, start: Start, prompt: string | undefined): Promise<Command> {
  if (prompt === undefined) return { type: "run_plan", team: start.team, answerWithinMs: 0 };
  const asWords: Command = { type: "prompt", prompt, attachments: start.attachments, answerWithinMs: 0 };
  if (!prompt.startsWith("/")) return asWords;
  const { commandInPrompt } = await import("@tiller/runtime/presentation/slash/in-prompt");
  const notHere = "not with -p. `tiller --help` lists the commands for scripts.";
  return (await commandInPrompt(client, id, prompt, notHere)) ?? asWords;
}

/** `begin` sends the command that starts the turn. */
export async function runTurn(
  { client }: CliContext,
  id: string,
  after: number,
  begin: () => Promise<unknown>,
  show: (event: SessionEvent) => void,
): Promise<Result> {
  const ending = turnEnding();
  let prompted = false;
  await client.subscribe(id, {
    after,
    onEvent(event) {
      if (event.type !== "result" && event.type !== "turn_lost") show(event);
      else if (prompted) ending.hear(event);
    },
  });

  let stopping = false;
  const stop = (): void => {
    if (stopping) process.exit(EXIT_CODES.interrupted);
    stopping = true;
    client.send(id, { type: "interrupt" }).catch((error) => warn(messageOf(error)));
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  prompted = true;
  await begin();
  if (stopping) await client.send(id, { type: "interrupt" });
  return ending.result();
}

/** With `--json` the last line is a result even when no turn could start. */
function failedResult(error: unknown, session: string): Result {
  const nothing = { turn: 0, text: "", changes: [], commands: [], checks: [], denied: [], durationMs: 0 };
  return { type: "result", status: "failed", session, reason: messageOf(error), ...nothing, usage: emptyTotal("USD") };
}

export async function runHeadless(
  context: CliContext,
  start: Start,
  { json, stdin, nextStep }: { json?: boolean; stdin: Stdin; nextStep?: string },
): Promise<number> {
  const progress = createProgress();
  const show = (event: SessionEvent): void => {
    const line = json && event.type !== "notice" && event.type !== "retrying" ? undefined : progress(event);
    if (line) warn(line);
    if (json) printJson(event);
  };
  let session = "";
  try {
    const prompt = start.runPlan ? undefined : await gatherPrompt(start.prompt, stdin);
    const { id, after } = await openSession(context, start);
    session = id;
    const opening = await openingCommand(context.client, id, start, prompt);
    const begin = (): Promise<unknown> => context.client.send(id, opening);
    const result = await runTurn(context, id, after, begin, show);
    // Closing stops the jobs, and their events belong before the result.
    await context.client.close();
    if (json) printJson(result);
    else {
      // Whoever asked for a schema reads stdout as data, so it gets a valid answer or nothing.
      if (result.output !== undefined) printJson(result.output);
      else if (result.text.trim()) (start.options.outputSchema ? warn : print)(result.text.trimEnd());
      const hasProof =
        result.unverified || result.failedEdits || result.fallbacks || result.goal || result.checks.length > 0;
      const proof = hasProof ? (await import("@tiller/runtime/presentation/caveats")).proofLines(result) : [];
      warn(`\n${describeResult(result, proof)}\n${nextStep ?? `To continue: tiller -r ${id}`}`);
    }
    return EXIT_CODES[result.status];
  } catch (error) {
    if (json) printJson(failedResult(error, session));
    throw error;
  }
}
