import * as z from "zod";

export const routingSettings = {
  routing: z
    .strictObject({
      outage_wait: z
        .number()
        .min(0)
        .optional()
        .describe("Seconds to keep trying when the network goes down; else 21600, or 600 in CI"),
      return_after: z
        .number()
        .min(0)
        .default(300)
        .describe("Seconds on a [fallback](routing.md) before the first choice is tried again"),
    })
    .prefault({}),
};
