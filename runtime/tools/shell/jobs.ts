import { redactorFor } from "../../policy/redact.ts";
import type { Job } from "../../protocol/jobs.ts";
import type { Session } from "../../session/session.ts";
import { TillerError } from "../../support/errors.ts";
import { mayBeRunning } from "../../support/liveness.ts";
import { decode, plural } from "../../support/text.ts";
import type { CommandAccess } from "../tool.ts";
import { Execution } from "./execution.ts";
import { jobLogPath, LiveJob } from "./job.ts";
import { jobHistory, type LoggedJob } from "./job-history.ts";

/** Older ended jobs are read from their stored logs. */
const ENDED_IN_MEMORY = 8;

/** A session's background jobs, those of earlier processes included. */
class Jobs {
  readonly #session: Session;
  readonly #live = new Map<string, LiveJob>();
  #starting = 0;
  #lastNumber = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  checkRoom(): void {
    const limit = this.#session.config.shell.max_jobs;
    const running = [...this.#live].filter(([, job]) => job.running).map(([id]) => id);
    if (running.length + this.#starting < limit) return;
    const remedy = running.length > 0 ? `Stop one of ${running.join(", ")} first.` : "Run it in the foreground.";
    throw new TillerError("busy", `shell.max_jobs allows ${plural(limit, "job")} at once. ${remedy}`);
  }

  async start(command: string, access: CommandAccess, seconds?: number): Promise<string> {
    this.checkRoom();
    this.#starting++;
    try {
      return await this.adopt(await Execution.start(this.#session, command, access), seconds);
    } finally {
      this.#starting--;
    }
  }

  async adopt(execution: Execution, seconds = Number.POSITIVE_INFINITY): Promise<string> {
    const session = this.#session;
    const { processes, system } = session.host;
    execution.expireAfter(Math.min(seconds, session.config.shell.job_lifetime));
    this.#lastNumber = Math.max(this.#lastNumber, session.view(jobHistory).size) + 1;
    const id = `j${this.#lastNumber}`;
    try {
      const owner = { session: session.id, pid: system.pid, identity: (await processes.identify(system.pid)) ?? "" };
      const command = (await redactorFor(session)).redact(execution.command);
      await session.record({ type: "job_started", id, command, owner });
    } catch (error) {
      execution.stop("stopped");
      throw error;
    }
    const ended = [...this.#live].filter(([, job]) => !job.running);
    for (const [old] of ended.slice(0, -ENDED_IN_MEMORY)) this.#live.delete(old);
    this.#live.set(id, new LiveJob(session, id, execution));
    // Registered after the job has started, so it runs before the shell beneath it is closed.
    session.onClose(async () => {
      await Promise.all([...this.#live.values()].map((job) => job.stop("user")));
    });
    return id;
  }

  list(): Promise<Job[]> {
    return Promise.all([...this.#session.view(jobHistory).values()].map((job) => this.#present(job)));
  }

  async describe(id: string): Promise<Job> {
    const history = this.#session.view(jobHistory);
    const job = history.get(id);
    if (job) return this.#present(job);
    const known =
      history.size > 0 ? `The latest are ${[...history.keys()].slice(-10).join(", ")}.` : "None was started.";
    throw new TillerError("not_found", `There is no job ${id}. ${known}`);
  }

  live(id: string): LiveJob | undefined {
    return this.#live.get(id);
  }

  /** Everything kept of its output, redacted. */
  async log(id: string): Promise<string> {
    await this.describe(id);
    const live = this.#live.get(id);
    if (live) return live.log();
    return decode((await this.#session.host.files.read(jobLogPath(this.#session, id))) ?? new Uint8Array());
  }

  /** What the model has not read yet. */
  async readNew(id: string): Promise<string> {
    return this.#live.get(id)?.readNew() ?? this.log(id);
  }

  async #present({ owner, ...job }: LoggedJob): Promise<Job> {
    const { host, id } = this.#session;
    const lost = job.running && !(owner.session === id && (await mayBeRunning(host, owner.pid, owner.identity)));
    return lost ? { ...job, running: false, reason: "lost", urls: [] } : { ...job, urls: [...job.urls] };
  }
}

const createJobs = (session: Session): Jobs => new Jobs(session);

export function jobsIn(session: Session): Jobs {
  return session.service(createJobs);
}
