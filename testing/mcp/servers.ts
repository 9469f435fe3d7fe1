import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { ServerEntry } from "@tiller/runtime/mcp/settings";
import { stringify } from "smol-toml";
import { onTestFinished } from "vitest";
import type { Project } from "../project.ts";
import { call } from "../script.ts";

const EVERYTHING = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
const STUB = fileURLToPath(new URL("./stub-server.mjs", import.meta.url));

/** The reference server listens on every interface. This holds it to loopback, and prints its port. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), "127.0.0.1", () => console.log(this.address().port));
};`;

export const everything = { command: process.execPath, args: [EVERYTHING, "stdio"] };

export async function serveEverything(
  kind: "streamableHttp" | "sse",
  port = 0,
): Promise<{ port: number; stop(): Promise<unknown> }> {
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const child = spawn(process.execPath, ["--import", preload, EVERYTHING, kind], {
    env: { PORT: String(port) },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  const stop = (): Promise<unknown> => {
    child.kill("SIGKILL");
    return exited;
  };
  onTestFinished(async () => void (await stop()));
  return new Promise((resolve) => {
    child.stdout.on("data", (bytes) => {
      const printed = /^\d+$/m.exec(String(bytes));
      if (printed) resolve({ port: Number(printed[0]), stop });
    });
  });
}

export function stubIn({ base }: Project): { command: string; args: string[] } {
  return { command: process.execPath, args: [STUB, `${base}/stub.log`] };
}

/** What the project's stub servers have noted, such as `start PID`, `call NAME` and `cancelled`. */
export function stubLog(project: Project, kind = ""): string[] {
  const path = `${project.base}/stub.log`;
  const lines = project.exists(path) ? project.read(path).trim().split("\n") : [];
  return lines.filter((line) => line.startsWith(kind));
}

export function configWith(mcp: Record<string, ServerEntry>, rest: object = {}): string {
  return stringify({ ...rest, mcp });
}

export function use(name: string, input: object = {}): ReturnType<typeof call> {
  return call("use_tool", { name, input });
}
