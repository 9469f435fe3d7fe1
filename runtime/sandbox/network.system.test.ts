import { release } from "node:os";
import { startAgent } from "@tiller/testing/agent";
import { dial, hostServer, PATIENTLY, sandboxed } from "@tiller/testing/sandbox/sandboxed";
import { call, say } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";
import { GATEWAY } from "../tools/tool.ts";

const serve = (port: string | number): string =>
  `node -e 'http.createServer((_, res) => res.end("job")).listen(${port}, "localhost", function () { console.log(this.address().port) })'`;

describe.each(["bubblewrap", "landlock", "landlock-only"])("%s", (backend) => {
  test("the host's ports need `network`, and its sockets stay shut even then", async () => {
    const { project, run } = await sandboxed(backend);
    const [port, socket] = [await hostServer(), await hostServer(`${project.userHome}/agent.sock`)];

    const without = await run(dial(port));
    const granted = await run(`${dial(port)}; ! ${dial(socket)} 2>/dev/null`, { network: true });

    expect(without.explanation).toContain("network: true");
    expect(granted).toMatchObject({ code: 0, output: "host" });
  });

  test("the host's abstract sockets stay shut with `network`, where the kernel can do that", async () => {
    const { project, run } = await sandboxed(backend);
    await hostServer(`\0${project.base}`);
    const [major = 0, minor = 0] = release().split(".").map(Number);
    const canShut = major * 100 + minor >= 612 || backend === "landlock-only";

    const { output } = await run(`${dial(`\\0${project.base}`)} 2>/dev/null; true`, { network: true });

    expect(output).toBe(canShut ? "" : "host");
  });
});

test.each(["bubblewrap", "landlock", "landlock-only"])(
  "%s: in the workspace, a command reaches its own socket and not the host's",
  async (backend) => {
    const { project, run } = await sandboxed(backend);
    const socket = await hostServer(`${project.root}/host.sock`);
    const own = `node -e 'net.createServer((s) => s.end("own")).listen("own.sock", () => net.connect("own.sock").pipe(process.stdout)).unref()'`;

    expect(await run(`! ${dial(socket)} 2>/dev/null`)).toMatchObject({ code: 0, output: "" });
    // Before Landlock knew of sockets, a command with no namespace could be given none.
    expect((await run(own)).output).toMatch(backend === "landlock-only" ? /^own$|listen EPERM/ : /^own$/);
  },
);

describe.each(["bubblewrap", "landlock"])("%s loopback", (backend) => {
  test("a job's server answers later commands and, once forwarded, the host", async () => {
    const { start, run } = await sandboxed(backend);
    const taken = await hostServer();
    const job = await start(serve(taken));
    const urls: string[] = [];
    await job.forwardPorts((url) => urls.push(url));
    await expect.poll(() => urls, PATIENTLY).toHaveLength(1);
    const [url = ""] = urls;

    const inside = await run(`node -e 'http.get("http://localhost:${taken}", (res) => res.pipe(process.stdout))'`);

    expect(inside.output).toBe("job");
    expect(url).not.toContain(taken);
    expect(await (await fetch(url)).text()).toBe("job");
    job.kill();
    await job.exited;
    await expect(fetch(url)).rejects.toThrow();
  });

  test("a granted port and socket open, and no others", async () => {
    const [port, other] = [await hostServer(), await hostServer()];
    const { project, run } = await sandboxed(backend, { config: `host = [${port}, "~/db.sock"]` });
    const socket = await hostServer(`${project.userHome}/db.sock`);

    const { output, explanation } = await run(`${dial(port)}; ${dial(socket)}; ${dial(other)}`);

    expect(output.match(/^(host)*/)?.[0]).toBe("hosthost");
    expect(explanation).toContain("host_access");
  });
});

test('`network = "never"` holds even for a command that was granted it', async () => {
  const port = await hostServer();
  const { run } = await sandboxed("bubblewrap", { config: `network = "never"\nhost = [${port}]` });

  expect((await run(dial(port), { network: true })).explanation).toContain("never");
});

test("the model can ask for a host port, and the project remembers the answer", async () => {
  const port = await hostServer();
  const ask = call(GATEWAY, { name: "host_access", input: { target: Number(port) } });
  const first = await startAgent({ script: [ask, say("Opened.")] });
  const turn = first.run("Use the database.", { attended: true });
  await first.send({ type: "approve", id: (await first.next("approval_requested")).id, decision: "allow" });
  await turn;

  const later = await startAgent({
    project: first.project,
    script: [call("bash", { command: dial(port) }), say("Done.")],
  });
  await later.run();

  expect(later.all("tool_finished")[0]?.text).toBe("host");
});
