import * as z from "zod";
import type { CommandTable } from "./command.ts";

const ending = z.enum(["exited", "stopped", "expired", "lost"]);

export const jobEvents = [
  z.object({
    type: z.literal("job_started"),
    id: z.string(),
    command: z.string(),
    owner: z
      .object({ session: z.string(), pid: z.int(), identity: z.string() })
      .describe("The job cannot outlive this process"),
  }),
  z.object({ type: z.literal("job_listening"), id: z.string(), url: z.string() }),
  z.object({
    type: z.literal("job_ended"),
    id: z.string(),
    exitCode: z.int().nullable(),
    reason: ending,
  }),
] as const;

const job = z.object({
  id: z.string(),
  command: z.string(),
  running: z.boolean(),
  exitCode: z.int().nullable(),
  reason: ending.optional().describe("Set once it has ended"),
  startedAt: z.number(),
  urls: z.array(z.string()),
});
export type Job = z.infer<typeof job>;

const jobId = z.object({ id: z.string() });

export const jobCommands = {
  jobs: {
    summary: "Background jobs",
    remote: true,
    input: z.object({}),
    output: z.object({ jobs: z.array(job) }),
    query: true,
  },
  job_log: {
    summary: "A job's output",
    remote: true,
    input: jobId,
    output: z.object({ text: z.string() }),
    query: true,
  },
  start_job: {
    summary: "Start the user's command as a job",
    remote: { needs: "commands" },
    input: z.object({ command: z.string().min(1) }),
    output: job,
  },
  stop_job: { summary: "Stop a job", remote: true, input: jobId, output: job },
  background: { summary: "Turn the running command into a job", remote: true, input: z.object({}), output: job },
} satisfies CommandTable;
