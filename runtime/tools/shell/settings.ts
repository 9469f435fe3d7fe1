import * as z from "zod";

/** Timers overflow after 24 days. */
const seconds = z.number().positive().max(2_000_000);

export const shellSettings = {
  shell: z
    .strictObject({
      program: z
        .string()
        .optional()
        .describe("What runs [commands](commands.md); else bash or sh, and PowerShell on Windows"),
      timeout: seconds.default(120).describe("Seconds, for a call that sets none"),
      max_timeout: seconds.default(3600).describe("The most seconds that a call may ask for"),
      max_output: z
        .int()
        .min(30_000)
        .max(100_000_000)
        .default(3_000_000)
        .describe("Bytes kept of a command's or job's output; the middle goes first"),
      max_jobs: z.int().min(0).default(8).describe("Background jobs running at once in a session"),
      job_lifetime: seconds.default(14_400).describe("Seconds after which a job is stopped"),
    })
    .prefault({}),
};
