import { readFileSync, truncateSync } from "node:fs";
import type { Host } from "@tiller/runtime/ports/host";
import { expect, test } from "vitest";
import { hostFor } from "../agent.ts";
import { makeProject } from "../project.ts";

const UNITS: Record<string, number> = { MB: 1e6, KiB: 2 ** 10, MiB: 2 ** 20 };

/** What docs/limits.md states under a heading, by the name of each limit. */
function figuresUnder(heading: string): Map<string, number> {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const section = page.split(/^## /m).find((text) => text.startsWith(heading)) ?? "";
  const rows = section.matchAll(/^\| (.+?) +\| ([\d,.]+) (\w+) /gm);
  return new Map(
    Array.from(rows, ([, name = "", figure = "", unit = ""]) => [
      name,
      Number(figure.replaceAll(",", "")) * (UNITS[unit] ?? 1),
    ]),
  );
}

/** Whether something of this size is taken whole. */
type Probe = (size: number) => boolean | Promise<boolean>;

/** Tries each limit of a section of the page at its figure and one past it. */
export function tryLimits(heading: string, probes: Record<string, Probe>): void {
  const figures = figuresUnder(heading);
  test(`every limit under "${heading}" is tried`, () => expect([...figures.keys()]).toEqual(Object.keys(probes)));
  test.each([...figures])("%s stops at %i", async (name, figure) => {
    expect({ at: await probes[name]?.(figure), past: await probes[name]?.(figure + 1) }).toEqual({
      at: true,
      past: false,
    });
  });
}

/** Turns an attempt into a probe. It may fail only with this message. */
export function refusing(message: RegExp, attempt: (size: number) => unknown): Probe {
  return async (size) => {
    try {
      await attempt(size);
      return true;
    } catch (error) {
      expect(String(error)).toMatch(message);
      return false;
    }
  };
}

export const many = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));

/** A project whose file `a` has this many bytes. */
export function holding(size: number, fill = ""): { host: Host; root: string; path: string } {
  const project = makeProject({ a: fill.repeat(size) });
  truncateSync(`${project.root}/a`, size);
  return { host: hostFor(project), root: project.root, path: `${project.root}/a` };
}
