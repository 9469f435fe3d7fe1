import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { bash } from "@tiller/testing/changes/steps";
import { resultOf, runTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, onTestFinished, test } from "vitest";

const TASK = ["-p", "--json", "--no-sandbox", "--permission-mode", "yolo"];

/** The home folder and the project each get a small disk, in a mount namespace that ends with the test. */
async function onSmallDisks(script) {
  const project = makeProject();
  mkdirSync(project.tillerHome);
  const mounts = [project.tillerHome, project.root].map((path) => `mount -t tmpfs -o size=12m none ${path}`);
  const holder = spawn("unshare", ["-Urm", "sh", "-c", `${mounts.join(" && ")} && echo up && cat`]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  const enter = ["-t", String(holder.pid), "-U", "-m", "--preserve-credentials", "sh", "-c"];
  const sh = (command) => execFileSync("nsenter", [...enter, `cd ${project.root}; ${command}`], { encoding: "utf8" });
  const launcher = ["nsenter", ...enter, `cd ${project.root} && exec "$@"`, "sh", process.execPath];
  const { env, requests } = await serveScript(script);
  return {
    sh,
    requests,
    home: project.tillerHome,
    tiller: (...args) => runTiller(project, args, { env, launcher }),
    fill: (folder) => sh(`cat /dev/zero > ${folder}/filler 2>/dev/null; true`),
  };
}

async function expectReports(tiller) {
  for (const report of ["session list", "session show", "session diff", "session search Go", "changes", "usage"]) {
    expect(await tiller(...report.split(" ")), report).toMatchObject({ code: 0, stderr: "" });
  }
}

test("a home folder that fills up stops the turn with the cause, and loses nothing once there is room", async () => {
  const { sh, tiller, fill, home, requests } = await onSmallDisks((_, index) => {
    if (index === 1) fill(home);
    return [bash("echo new > a"), { ...bash("rm a"), text: "long ".repeat(2000) }][index] ?? say("Done.");
  });
  sh("echo old > a");
  const stopped = await tiller(...TASK, "Go.");
  expect([stopped.code, resultOf(stopped).reason]).toEqual([1, expect.stringMatching(/ENOSPC.*Free some/)]);
  expect(await tiller(...TASK, "Another.")).toMatchObject({ code: 1, stderr: expect.stringContaining("Free some") });
  await expectReports(tiller);
  expect(sh(`cat a; find ${home} -name '*.tmp'`)).toBe("new\n");

  sh(`rm ${home}/filler`);
  expect(JSON.parse((await tiller("session", "list", "--all", "--json")).stdout)).toHaveLength(1);
  expect(resultOf(await tiller(...TASK, "Go on.", "-c")).status).toBe("done");
  expect(requests.at(-1).raw).toContain("echo new > a");
  await tiller("undo", "--yes");
  expect(sh("cat a")).toBe("old\n");
});

test("on a full project disk an edit and an undo fail whole, and work once there is room", async () => {
  const edit = call("edit", { path: "a", edits: [{ old: "new", new: "newer" }] });
  const { sh, tiller, fill, requests } = await onSmallDisks([
    bash("rm big; echo new > a"),
    say("One."),
    edit,
    say("Two."),
  ]);
  const state = () => sh("ls -A | grep -v filler | xargs cksum");
  sh("echo old > a; seq 50000 > big");
  const before = state();
  await tiller(...TASK, "Go.");
  const after = state();
  fill(".");

  await tiller(...TASK, "Edit.", "-c");
  expect(requests.at(-1).results.at(-1).text).toContain("the disk is full");
  expect(await tiller("undo", "--yes")).toMatchObject({ code: 1, stderr: expect.stringContaining("every file back") });
  expect(state()).toBe(after);
  sh("rm filler");
  await tiller("undo", "--yes");
  expect(state()).toBe(before);
});

test("with a read-only home folder reports work, and whatever must write names the cause", async () => {
  const { sh, tiller, home, requests } = await onSmallDisks([bash("echo new > a"), say("Done.")]);
  await tiller(...TASK, "Go.");
  sh(`mount -o remount,ro,bind ${home}`);
  await expectReports(tiller);
  for (const args of [
    [...TASK, "New."],
    [...TASK, "More.", "-c"],
    ["undo", "--yes"],
    ["session", "fork"],
  ]) {
    expect(await tiller(...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(/read-only.*TILLER_HOME/) });
  }
  expect([sh("cat a"), requests.length]).toEqual(["new\n", 2]);
});
