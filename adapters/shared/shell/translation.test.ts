import { Buffer } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { dockerMounts } from "./docker.ts";
import { outputSplitter } from "./launcher.ts";
import type { Rule } from "./layout.ts";
import { shellCommand } from "./powershell.ts";
import { seatbeltProfile } from "./seatbelt.ts";

const rule = (kind: Rule["kind"], path: string): Rule => ({ kind, path, directory: true, identity: "" });
const WORK = '/home/me/my "app", v2';
const RULES = [
  rule("hidden", "/home/me/.ssh"),
  rule("writable", WORK),
  rule("readOnly", `${WORK}/.git`),
  rule("hidden", `${WORK}/private`),
];

test("output is cut at the mark and nowhere else, however it arrives", () => {
  const mark = "\x1eabc";
  const text = fc.string({ unit: fc.constantFrom("\x1e", "a", "b", "é", "\n") });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (output, size) => {
      const passed: Uint8Array[] = [];
      const split = outputSplitter(mark, (bytes) => passed.push(bytes));
      const stream = Buffer.from(`${output}${mark} 007 again`);
      const verdicts = [];
      for (let at = 0; at < stream.length; at += size) verdicts.push(split(stream.subarray(at, at + size)));
      expect(verdicts.filter(Boolean)).toEqual([" 007 again"]);
      expect(Buffer.concat(passed).toString()).toBe(output);
    }),
    { seed: 1 },
  );
});

test("a Seatbelt profile quotes paths, puts inner rules last and opens only the granted port", () => {
  const nothing = { writable: [], readOnly: [], hidden: [], locked: [], readable: [], scratch: [], hostSockets: [] };
  const profile = seatbeltProfile(RULES, { ...nothing, temp: "/t", network: false, hostPorts: [5432] });

  const opened = profile.indexOf('(allow file-read* file-write* (subpath "/home/me/my \\"app\\", v2"))');
  expect(opened).toBeGreaterThan(0);
  expect(profile.indexOf('(deny file-write* (subpath "/home/me/my \\"app\\", v2/.git"))')).toBeGreaterThan(opened);
  expect(profile.match(/\(remote ip [^)]*\)/g)).toEqual(['(remote ip "localhost:5432")']);
});

test("a container gets the workspace and its covers, and nothing else of the home folder", () => {
  const work = '/home/me/my ""app"", v2';

  expect(dockerMounts(RULES, [WORK], "/t").filter((word) => word !== "--mount")).toEqual([
    '"type=bind","source=/t","target=/tmp"',
    `"type=bind","source=${work}","target=${work}"`,
    `"type=bind","source=${work}/.git","target=${work}/.git","readonly"`,
    `"type=tmpfs","target=${work}/private","readonly"`,
  ]);
});

test("PowerShell gets its command with no quoting in between, and may not prompt", () => {
  const command = 'echo "é & %PATH%"';
  const { args, env } = shellCommand("C:/Program Files/PowerShell/pwsh.exe", command, { PSMODULEPATH: "x", A: "1" });

  expect(args).toContain("-NonInteractive");
  expect(args.join()).not.toContain('"');
  expect(env).toEqual({ A: "1", TILLER_COMMAND: command });
});
