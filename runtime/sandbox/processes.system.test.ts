import { symlinkSync } from "node:fs";
import { runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { PATIENTLY, sandboxed, uniqueSleep } from "@tiller/testing/sandbox/sandboxed";
import { call, say, serveScript } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";
import { decode, encode } from "../support/text.ts";
import { startPiped } from "./start.ts";

describe.each(["bubblewrap", "landlock", "landlock-only"])("%s", (backend) => {
  test("one command's state and leftovers do not reach the next", async () => {
    const { project, run } = await sandboxed(backend);
    const sleep = uniqueSleep();
    const escaped = `(setsid env -i sh -c 'echo > ready; exec ${sleep.command}' &); until [ -e ready ]; do :; done`;

    const first = await run(`${escaped}; export LEFT=1; umask 777; cd /; printf '\\036 000 again'; exit 3`);
    expect(sleep.count()).toBe(0);
    const second = await run('echo "[$LEFT] $PWD" > /dev/stderr; yes | head -1; cat; touch b && test -r b');

    expect(first).toMatchObject({ code: 3, output: "\x1e 000 again" });
    expect(second).toMatchObject({ code: 0, output: `[] ${project.root}\ny\n` });
  });

  test("killing a command ends all of it, keeps its output and spares its neighbour", async () => {
    const { start, run } = await sandboxed(backend);
    const [sleep, other] = [uniqueSleep(), uniqueSleep()];
    await start(other.command);
    const running = await start(`echo partial; trap '' TERM; setsid ${sleep.command} & ${sleep.command} & wait`);
    await expect.poll(sleep.count, PATIENTLY).toBe(2);

    running.kill();
    await running.exited;

    expect(sleep.count()).toBe(0);
    expect(running.output()).toContain("partial");
    expect((await run("trap 'kill 0' EXIT; echo next")).output).toContain("next");
    await expect.poll(other.count, PATIENTLY).toBe(1);
  });

  test("a piped program converses from inside the sandbox, and ends with the session", async () => {
    const { project, session, close } = await sandboxed(backend, { env: { GREETING: "hello" } });
    const heard = { out: "", err: "" };
    const child = await startPiped(session, {
      command: 'while read -r name; do touch b.txt; echo "$GREETING $name"; done',
      access: { writes: false, git: false, network: false, unsandboxed: false },
      onStdout: (bytes) => (heard.out += decode(bytes)),
      onStderr: (bytes) => (heard.err += decode(bytes)),
    });

    child.write(encode("you\n"));
    await expect.poll(() => heard.out, PATIENTLY).toBe("hello you\n");
    await close();
    await child.exited;

    expect(heard.err).toContain("b.txt");
    expect(project.exists("b.txt")).toBe(false);
  });

  test("nothing survives Tiller being killed", async () => {
    const sleep = uniqueSleep();
    const project = makeProject({ "../home/.tiller/config.toml": `sandbox.backend = "${backend}"` });
    const model = await serveScript([call("bash", { command: `(setsid ${sleep.command} &); ${sleep.command}` })]);
    const { child } = startTiller(project, ["-p", "Wait.", "--permission-mode", "yolo"], { env: model.env });
    await expect.poll(sleep.count, PATIENTLY).toBe(2);

    child.kill("SIGKILL");

    await expect.poll(sleep.count, PATIENTLY).toBe(0);
  });
});

test("a file that Tiller inherited open is closed to commands", async () => {
  const project = makeProject();
  const model = await serveScript([call("bash", { command: "echo leaked >&99; echo ran > a" }), say("Done.")]);
  const launcher = ["bash", "-c", 'exec "$0" "$@" 99>../outside', process.execPath];

  await runTiller(project, ["-p", "Write.", "--permission-mode", "yolo"], { env: model.env, launcher });

  expect([project.read("a"), project.read("../outside")]).toEqual(["ran\n", ""]);
});

test("a headless browser runs in the sandbox", async () => {
  const { run } = await sandboxed("bubblewrap", { project: makeProject({ "page.html": "<p>Shown</p>" }) });
  const { output } = await run("chromium --headless --no-sandbox --disable-gpu --dump-dom page.html");
  expect(output).toContain("<body><p>Shown</p></body>");
});

test.each(["bubblewrap", "landlock"])(
  "%s: a command has the harmless devices and terminals of its own",
  async (backend) => {
    const { run } = await sandboxed(backend);

    const { output } = await run("head -c 3 /dev/urandom | wc -c; echo x > /dev/null; script -qc tty /dev/null");

    expect(output).toBe("3\n/dev/pts/0\r\n");
  },
);

test.each(["bubblewrap", "landlock"])("%s: a hidden file may be a link to /dev/null", async (backend) => {
  const { project, run } = await sandboxed(backend);
  symlinkSync("/dev/null", `${project.root}/../home/.netrc`);

  expect(await run("echo lost > /dev/null && cat <(echo shown)")).toMatchObject({ code: 0, output: "shown\n" });
});
