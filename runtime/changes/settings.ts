import * as z from "zod";

export const changeSettings = {
  checkpoints: z
    .strictObject({
      quota_mb: z
        .number()
        .positive()
        .default(2048)
        .describe("Room for [checkpoints](changes.md), for all projects together"),
      max_file_mb: z.number().positive().max(1024).default(64).describe("Snapshots skip larger files"),
    })
    .prefault({}),
};
