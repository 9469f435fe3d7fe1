import type { Session } from "../../session/session.ts";
import { stopOnAbort } from "../../support/abort.ts";
import type { ToolContext, ToolOutput } from "../tool.ts";
import type { BashInput } from "./bash.ts";
import { type Ending, Execution, joinLines } from "./execution.ts";
import { onlyEdits } from "./only-edits.ts";

const PROGRESS_MS = 100;
const PROGRESS_BYTES = 4000;

export interface Foreground {
  /** Set while a command runs in the foreground. Makes it a job, ends its call and gives the job's id. */
  toJob?: () => Promise<string>;
}

export const createForeground = (): Foreground => ({});

/** What a call may wait, whatever it asks for. */
export function waitSeconds({ config: { shell } }: Session, asked: number | undefined): number {
  return asked === undefined ? shell.timeout : Math.min(asked, Math.max(shell.max_timeout, shell.timeout));
}

/** Passes on whole lines only, so that redaction never sees half a secret. Returns the way to stop. */
function showProgress({ output }: Execution, progress: ToolContext["progress"]): () => void {
  let shown = 0;
  const timer = setInterval(() => {
    const { lineEnd } = output;
    if (lineEnd <= shown) return;
    progress(output.lastLines(shown, lineEnd, PROGRESS_BYTES));
    shown = lineEnd;
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}

async function report(execution: Execution, { reason, exitCode }: Ending, seconds: number): Promise<ToolOutput> {
  const text = execution.output.text();
  const details = { command: execution.command, exitCode };
  if (exitCode === 0) return { text: text.trimEnd() || "(no output)", details };
  if (reason === "stopped") return { text: joinLines(text, "[interrupted]"), isError: true, details };
  const status =
    reason === "expired" ? `[killed after ${seconds} s; raise timeout or set background]` : `[exit ${exitCode}]`;
  return { text: joinLines(text, status, await execution.explain()), isError: true, details };
}

async function runInForeground({ command, timeout }: BashInput, context: ToolContext): Promise<ToolOutput> {
  const { session, signal, access, progress } = context;
  const seconds = waitSeconds(session, timeout);
  const execution = await Execution.start(session, command, access);
  execution.expireAfter(seconds);
  const stopProgress = showProgress(execution, progress);

  const foreground = session.service(createForeground);
  let adoption: Promise<string> | undefined;
  const adopted = new Promise<string>((resolve) => {
    foreground.toJob = async () => {
      const { jobsIn } = await import("./jobs.ts");
      jobsIn(session).checkRoom();
      adoption ??= jobsIn(session).adopt(execution);
      resolve(adoption);
      return adoption;
    };
  });

  try {
    const outcome = await stopOnAbort(Promise.race([execution.ended, adopted]), signal, () =>
      execution.stop("stopped"),
    );
    if (typeof outcome !== "string") {
      const output = await report(execution, outcome, seconds);
      return access.writes && onlyEdits(session, command)
        ? { ...output, details: { ...output.details, onlyEdits: true } }
        : output;
    }
    const { jobsIn } = await import("./jobs.ts");
    const soFar = await jobsIn(session).readNew(outcome);
    const text = joinLines(soFar, `[the user moved this to the background as job ${outcome}]`);
    return { text, details: { summary: `job ${outcome}` } };
  } finally {
    foreground.toJob = undefined;
    stopProgress();
  }
}

export async function runBash(call: BashInput, context: ToolContext): Promise<ToolOutput> {
  context.signal.throwIfAborted();
  if (!call.background) return runInForeground(call, context);
  const { jobsIn } = await import("./jobs.ts");
  const id = await jobsIn(context.session).start(call.command, context.access, call.timeout);
  return {
    text: `Started job ${id}. You will be told when it ends; see job_wait, job_read and job_stop.`,
    details: { summary: `job ${id}` },
  };
}
