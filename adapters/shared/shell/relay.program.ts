// Runs on the sandbox's loopback, outside its file rules, and joins its ports to Unix sockets that Tiller can reach.
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { messageOf } from "@tiller/runtime/support/errors";
import { type Bridge, bridge } from "./relay/bridge.ts";
import { doorPath, type Listener, type Order, type Report } from "./relay/messages.ts";

const folder = process.argv[2] ?? "";
const doors = new Map<string, Bridge>();

async function keepDoors(listeners: readonly Listener[]): Promise<void> {
  for (const [id, door] of doors) {
    if (listeners.some((listener) => listener.id === id)) continue;
    door.close();
    doors.delete(id);
  }
  for (const { id, address, port } of listeners) {
    if (!doors.has(id)) doors.set(id, await bridge({ path: doorPath(folder, "in", id) }, { host: address, port }));
  }
}

async function obey({ offer: port, open }: Order): Promise<Report> {
  if (open) await keepDoors(open);
  try {
    if (port) await bridge({ host: "127.0.0.1", port }, { path: doorPath(folder, "out", port) });
    return {};
  } catch (error) {
    return { failure: `The host's port ${port} cannot be offered in the sandbox: ${messageOf(error)}` };
  }
}

async function serve(): Promise<void> {
  console.log("ready");
  for await (const line of createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await obey(JSON.parse(line))));
  }
  process.exit();
}

process.on("SIGTERM", () => process.exit()).on("exit", () => rmSync(folder, { recursive: true, force: true }));
void serve();
