import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";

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

/** For a limit that is costly to reach, or that leaves a margin, the figure is compared with its constant. */
export function constant(path: string, name: string): Probe {
  const source = readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  const expression = new RegExp(`const ${name} = (.+);`).exec(source)?.[1] ?? "";
  return (size) => size <= runInNewContext(expression);
}
