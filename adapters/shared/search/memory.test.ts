import { appendFileSync } from "node:fs";
import { hostFor } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";
import { openSearch } from "./open.ts";

// In a file of its own, since a process's peak memory never falls.
test.each([
  ["ripgrep", true],
  ["the in-process search", false],
])(
  "%s gives context from a huge log without holding it",
  async (_, run) => {
    const project = makeProject();
    const log = `${project.root}/huge.log`;
    const megabyte = Buffer.alloc(1e6, `${"-".repeat(1999)}\n`);
    for (let count = 0; count < 200; count++) appendFileSync(log, megabyte);
    appendFileSync(log, "a\nb\nneedle\nc\nd\ne\n");
    const host = hostFor(project);
    const search = await openSearch({ ...host, grants: { ...host.grants, run } });
    const query = { pattern: "needle", literal: false, ignoreCase: false, context: 2, limit: 100, firstOnly: false };

    const peakKiB = process.resourceUsage().maxRSS;
    const scope = { root: project.root, start: project.root, include: () => true };
    const found = await search.findLines({ ...scope, ...query }, new AbortController().signal);
    expect(found.map(({ text }) => text).join(" ")).toBe("a b needle c d");
    expect(process.resourceUsage().maxRSS - peakKiB).toBeLessThan(150_000);
  },
  180_000,
);
