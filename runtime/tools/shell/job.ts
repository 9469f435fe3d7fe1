import { redactorFor } from "../../policy/redact.ts";
import type { Session } from "../../session/session.ts";
import { tellModel } from "../../session/tell.ts";
import { messageOf } from "../../support/errors.ts";
import { writePrivate } from "../../support/files.ts";
import { encode } from "../../support/text.ts";
import { type Execution, joinLines } from "./execution.ts";
import { describeJob, jobHistory } from "./job-history.ts";

const SAVE_MS = 1000;
/** A large log is rewritten less often, to hold the disk to this many bytes a millisecond. */
const SAVE_RATE = 200;
const POLL_MS = 50;
const LAST_WORDS = 1000;
/** A pattern is tried on this much of each line, which bounds what a slow one can cost. */
const MATCHED_WIDTH = 500;
/** An unfinished word this long may be the start of a secret, which redaction would not know. */
const SECRET_START = /(?<!\S)\S{12,}$/;

export function jobLogPath(session: Session, id: string): string {
  return `${session.directory}/jobs/${id}.log`;
}

/** A job that this process runs or ran. */
export class LiveJob {
  /** Settles once the end is in the log. Never rejects. */
  readonly finished: Promise<void>;
  running = true;
  readonly #session: Session;
  readonly #id: string;
  readonly #execution: Execution;
  /** How far the model has read. */
  #read = 0;
  /** Calls that will report the end themselves. */
  #watchers = 0;
  #saved = { end: 0, nextAt: 0 };
  #writes: Promise<void> = Promise.resolve();

  constructor(session: Session, id: string, execution: Execution) {
    this.#session = session;
    this.#id = id;
    this.#execution = execution;
    this.#write(() =>
      execution.forwardPorts((url) => this.#write(() => session.record({ type: "job_listening", id, url }))),
    );
    const saver = setInterval(() => {
      if (session.host.clock.now() >= this.#saved.nextAt) this.#write(() => this.#save());
    }, SAVE_MS);
    const lost = { reason: "lost", exitCode: null } as const;
    this.finished = execution.ended
      .catch((error: unknown) => {
        execution.output.add(encode(`\n${messageOf(error)}\n`));
        return lost;
      })
      .then((ending) => {
        clearInterval(saver);
        this.running = false;
        const watched = this.#watchers > 0;
        this.#write(() => this.#save());
        this.#write(async () => {
          await session.record({ type: "job_ended", id, ...ending });
          if (!watched) await this.#announce();
        });
        return this.#writes;
      });
  }

  async log(): Promise<string> {
    return (await redactorFor(this.#session)).redact(this.#textFrom(0));
  }

  /** An unfinished line is given again, whole, the next time. */
  readNew(): string {
    const { output } = this.#execution;
    const text = this.#textFrom(this.#read);
    this.#read = Math.max(this.#read, this.running ? output.lineEnd : output.end);
    return text;
  }

  explain(): Promise<string | undefined> {
    return this.#execution.explain();
  }

  /** Waits for the end, or for a line that the model has not read to match. False if time ran out. */
  async wait(pattern: RegExp | undefined, seconds: number, signal: AbortSignal): Promise<boolean> {
    const { clock } = this.#session.host;
    const { output } = this.#execution;
    const deadline = clock.now() + seconds * 1000;
    this.#watchers++;
    try {
      for (let searched = this.#read; this.running; await clock.sleep(POLL_MS, signal)) {
        const lines = pattern && searched < output.end ? output.text(searched).split("\n") : [];
        if (lines.some((line) => pattern?.test(line.slice(0, MATCHED_WIDTH)))) return true;
        searched = Math.max(searched, output.lineEnd);
        if (clock.now() >= deadline) return false;
      }
      await this.finished;
      return true;
    } finally {
      this.#watchers--;
    }
  }

  stop(by: "model" | "user"): Promise<void> {
    if (by === "model") this.#watchers++;
    this.#execution.stop("stopped");
    return this.finished;
  }

  #textFrom(position: number): string {
    const text = this.#execution.output.text(position);
    return this.running ? text.replace(SECRET_START, "…") : text;
  }

  /** Nobody awaits these, so they run in order and a failure goes into the job's own output. */
  #write(work: () => Promise<void>): void {
    this.#writes = this.#writes.then(work).catch((error: unknown) => {
      this.#execution.output.add(encode(`\n[Tiller could not store this job: ${messageOf(error)}]\n`));
    });
  }

  async #save(): Promise<void> {
    const { files, clock } = this.#session.host;
    const { end } = this.#execution.output;
    if (this.running && end === this.#saved.end) return;
    const bytes = encode(await this.log());
    this.#saved = { end, nextAt: clock.now() + bytes.length / SAVE_RATE };
    await writePrivate(files, jobLogPath(this.#session, this.#id), bytes);
  }

  async #announce(): Promise<void> {
    const job = this.#session.view(jobHistory).get(this.#id);
    if (!job) return;
    const { output } = this.#execution;
    const { redact } = await redactorFor(this.#session);
    // Redacted before it is cut, so that the cut cannot hide a secret's shape.
    const unread = job.reason === "stopped" ? "" : redact(output.text(this.#read)).trimEnd();
    const lastWords = unread.length > LAST_WORDS ? `…${unread.slice(-LAST_WORDS).toWellFormed()}` : unread;
    await tellModel(this.#session, "job", joinLines(describeJob(job), lastWords));
  }
}
