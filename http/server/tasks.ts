import { EXIT_CODES } from "@tiller/runtime/protocol/choices";
import { type Command, commands } from "@tiller/runtime/protocol/commands";
import type { Result } from "@tiller/runtime/protocol/events";
import { type RunOptions, runOptions } from "@tiller/runtime/protocol/options";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import type { TaskInput, TaskResult } from "../wire.ts";
import type { Gateway } from "./gateway.ts";
import { ruleOf } from "./guard.ts";
import type { Task } from "./idempotency.ts";

function sessionBusy(id: string): TillerError {
  const remedy = `Wait for it, or queue the prompt through /v1/sessions/${id}/commands.`;
  return new TillerError("busy", `Session ${id} is running a turn. ${remedy}`);
}

async function beginTurn(gateway: Gateway, session: string, input: TaskInput, options: RunOptions): Promise<Task> {
  const { context, guard, sessions } = gateway;
  const { client } = context;
  const words = { type: "prompt", ...commands.prompt.input.parse(input) };
  const prompt = (await guard.admit("prompt", ruleOf(commands.prompt), words, session)) as Command<"prompt">;
  const admitted = await guard.admit("configure", ruleOf(commands.configure), options, session);
  const opening = await gateway.interpret(session, prompt);
  return sessions.begin(session, async (wasWorking) => {
    // Queued behind another client's turn, a task would share that turn's options and fate.
    if (wasWorking) throw sessionBusy(session);
    const type = Object.keys(options).length > 0 ? "configure" : "status";
    const { lastSeq } = await client.send(session, { ...admitted, type });
    if (opening.type === "compact") return { session, ...(await client.send(session, opening)), after: lastSeq };
    const { turn, queued } = await client.send(session, opening);
    if (turn !== undefined) return { session, turn, after: lastSeq };
    await client.send(session, { type: "withdraw", id: String(queued) });
    throw sessionBusy(session);
  });
}

/** Leaves no session behind when the task is refused. */
export async function startTask(gateway: Gateway, input: TaskInput): Promise<Task> {
  const { sessions, guard, context } = gateway;
  const { session, cwd, worktree } = input;
  const options = runOptions.parse(input);
  if (session === undefined) {
    sessions.requireRoom();
    const { id } = (await gateway.request({ type: "create_session", cwd, worktree, ...options })) as { id: string };
    return beginTurn(gateway, id, input, {}).catch(async (error) => {
      await sessions.release({ type: "delete_session", id });
      throw error;
    });
  }
  const id = await sessions.find(session);
  if (cwd !== undefined || worktree) {
    const [wanted, status] = await Promise.all([
      guard.admit("prompt", {}, { cwd }),
      context.client.send(id, { type: "status" }),
    ]);
    if (worktree || wanted.cwd !== status.cwd)
      throw new TillerError(
        "usage",
        `Session ${id} works in ${status.cwd}. Leave out "cwd" and "worktree", or "session".`,
      );
  }
  return beginTurn(gateway, id, input, options);
}

/** The turn's result, or undefined if `signal` aborts before there is one. */
export async function resultOf(
  { context, sessions }: Gateway,
  { session, turn, after }: Task,
  signal: AbortSignal,
): Promise<Result | undefined> {
  let ending: Result | TillerError | undefined;
  let wake: (() => void) | undefined;
  const stop = (): void => wake?.();
  const unsubscribe = await context.client.subscribe(session, {
    after,
    onEvent(event) {
      if (event.type === "result" && event.turn === turn) ending ??= event;
      if (event.type === "turn_lost") ending ??= new TillerError("failed", event.reason);
      if (ending) stop();
    },
  });
  try {
    // Opening the session closes a turn that a crash left open, and fails if another process is running it.
    const running = ending ? undefined : await sessions.use(session, async (activity) => activity.turn);
    if (!ending && running !== turn)
      throw new TillerError("not_found", `Session ${session} is not running turn ${turn} and has no result for it.`);
    signal.addEventListener("abort", stop);
    if (!ending && !signal.aborted) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    signal.removeEventListener("abort", stop);
    unsubscribe();
  }
  if (ending instanceof TillerError) throw ending;
  return ending;
}

export async function withPatch({ context }: Gateway, result: Result): Promise<TaskResult> {
  const { session, turn, changes, status } = result;
  const { patch } = changes.length > 0 ? await context.client.send(session, { type: "diff", turn }) : { patch: "" };
  return { ...result, patch, exitCode: EXIT_CODES[status] };
}

/** Leaves a later turn of the same session alone. */
export function cancelTask({ context, sessions }: Gateway, { session, turn }: Task): void {
  if (sessions.activityOf(session)?.turn !== turn) return;
  context.client
    .send(session, { type: "interrupt" })
    .catch((error) => context.log(`Could not interrupt session ${session}: ${messageOf(error)}`));
}
