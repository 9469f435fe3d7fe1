import * as z from "zod";

export const webSettings = {
  web: z
    .strictObject({
      enabled: z
        .boolean()
        .default(true)
        .describe("Whether the [web tools](web-access.md) work; `TILLER_DISABLE_WEB` also turns them off"),
      allow_private: z
        .array(z.string())
        .default([])
        .describe("Private hosts that may be fetched, as `host` or `host:port`"),
      search_url: z.string().optional().describe("A mirror of the search service's endpoint"),
    })
    .prefault({}),
};
