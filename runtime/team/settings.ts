import * as z from "zod";

export const teamSettings = {
  agents: z
    .strictObject({
      parallel: z.int().min(1).max(6).default(6).describe("How many [sub-agents](agents.md) run at once, up to 6"),
      trust_project: z
        .boolean()
        .default(false)
        .describe("Lets a project's role files pick a model and replace other roles"),
      research_hours: z
        .number()
        .min(0)
        .default(24)
        .describe("How long a `/research` report is offered to later sessions"),
    })
    .prefault({}),
};
