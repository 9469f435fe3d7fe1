import * as z from "zod";

export const compactionSettings = {
  compaction: z
    .strictObject({
      early: z
        .boolean()
        .default(true)
        .describe("[Mask old output](context.md) before the window is full, when that costs less"),
    })
    .prefault({}),
};
