import * as z from "zod";
import { TIERS } from "../protocol/choices.ts";
import { ruleProblem } from "./rule-syntax.ts";

const rule = z.string().refine((text) => !ruleProblem(text), { error: ({ input }) => ruleProblem(String(input)) });
const rules = z.array(rule).default([]);

export const policySettings = {
  permissions: z
    .strictObject({
      mode: z.enum(TIERS).default("default").describe("The [tier](permissions.md): what runs without asking"),
      allow: rules.describe("Calls that run without asking"),
      ask: rules.describe("Calls that always ask; beats allow"),
      deny: rules.describe("Calls that never run; beats both"),
    })
    .prefault({}),
};
