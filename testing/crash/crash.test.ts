import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { FULL_DISKS, KILLS, runInto } from "./fault.ts";
import { PHASES } from "./phases.ts";
import { Stage } from "./stage.ts";

// `npm run test:crash` is the thorough run. CRASH_SEED picks other points, and `-t` replays a trial by its name.
const thorough = process.env.npm_lifecycle_event === "test:crash";
const seed = Number(process.env.CRASH_SEED ?? 1);
const EACH_PHASE = thorough ? { kills: 72, fullDisks: 12 } : { kills: 2, fullDisks: 1 };

// Compiling the program afresh for every trial would take most of the time.
const codeCache = mkdtempSync(`${tmpdir()}/tiller-code-`);
afterAll(() => rmSync(codeCache, { recursive: true }));

const percent = fc.noBias(fc.nat(99));
const draw = (kinds, numRuns, salt) =>
  fc.sample(fc.record({ kind: fc.noBias(fc.constantFrom(...kinds)), at: percent, share: percent }), {
    seed: seed * 100 + salt,
    numRuns,
  });

describe.each(Object.entries(PHASES))("%s", (name, phase) => {
  const { from, until } = phase;
  let rehearsed: string[];

  /** The phase's writes when nothing goes wrong. */
  async function rehearse() {
    const stage = await Stage.open(false, codeCache);
    const { args } = await phase.prepare(stage);
    const run = await runInto(stage.project, args, stage.env, { from, until, kind: "kill", nth: 0, share: 0 });
    expect(run.code, run.stderr).toBe(0);
    return run.writes;
  }

  const salt = Object.keys(PHASES).indexOf(name);
  const faults = [...draw(KILLS, EACH_PHASE.kills, salt), ...draw(FULL_DISKS, EACH_PHASE.fullDisks, salt + 50)];
  test.each(faults.map((fault, index) => [index + 1, fault.kind, fault]))(
    "trial %i loses nothing (%s)",
    async (index, kind, { at, share }) => {
      rehearsed ??= await rehearse();
      const kills = KILLS.includes(kind);
      const writes = kills ? rehearsed : rehearsed.filter((line) => /^(append|write|symlink)/.test(line));
      const nth = 1 + Math.floor((writes.length * at) / 100);
      const stage = await Stage.open(thorough && index % 6 === 0, codeCache);
      const { args, diedInside, verify } = await phase.prepare(stage);
      // One write in ten lacks only its last byte, which is the hardest to tell from a whole one.
      const fault = { from, until, kind, nth, share: Math.min(share / 90, 1) };
      const run = await runInto(stage.project, args, stage.env, fault);
      const place = `at ${run.writes[nth - 1]}\n${run.stderr}`;

      if (kills) expect({ code: run.code, inside: diedInside() }, place).toEqual({ code: null, inside: true });
      else expect(run.stderr, place).not.toMatch(/^\s+at /m);
      await verify(run).catch((error) => {
        throw Object.assign(error, { message: `${error.message}\nThe fault struck ${place}` });
      });
    },
    300_000,
  );
});
