// Many sessions at once in one `tiller serve`, on loopback, against a scripted model. See docs/http.md.
import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { measureOpencode } from "./opencode.ts";
import { measureTiller } from "./tiller.ts";

const { values } = parseArgs({
  options: {
    sessions: { type: "string", default: "200" },
    steps: { type: "string", default: "20" },
    "reply-ms": { type: "string", default: "2000" },
    "peer-seconds": { type: "string", default: "300" },
    "limit-seconds": { type: "string", default: "1200" },
    opencode: { type: "string" },
  },
});

function count(name: Exclude<keyof typeof values, "opencode">, most: number): number {
  const value = Number(values[name]);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  console.error(`--${name} takes a whole number from 1 to ${most}.`);
  process.exit(2);
}

/** Runs again in network and PID namespaces, so that another maker's program has only loopback and cannot linger. */
function isolate(): void {
  if (process.pid === 1 && Object.keys(networkInterfaces()).join() === "lo") return;
  const flags = [...(process.getuid?.() ? ["--map-root-user"] : []), "--net", "--pid", "--kill-child", "--mount-proc"];
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status, error } = spawnSync(
    "unshare",
    [...flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...self],
    { stdio: "inherit" },
  );
  if (error) console.error(`opencode runs only inside a network namespace: ${error.message}`);
  process.exit(status ?? 1);
}

function show(name: string, figures: object): void {
  const cells = Object.entries(figures).map(([figure, value]) => `${figure} ${Number(value.toFixed(2))}`);
  console.log(`${name}: ${cells.join(", ")}`);
}

const load = { sessions: count("sessions", 2000), steps: count("steps", 200), replyMs: 0 };
const replyMs = count("reply-ms", 60_000);
const peerSeconds = count("peer-seconds", 3600);
const limitSeconds = count("limit-seconds", 7200);
if (values.opencode) isolate();
setTimeout(() => {
  console.error(`Not finished within ${limitSeconds} s. Lower --sessions, or raise --limit-seconds.`);
  process.exit(1);
}, limitSeconds * 1000).unref();

console.log(`${load.sessions} sessions of ${load.steps} steps (read, edit) at once, with a scripted model.`);
const paced = await measureTiller({ ...load, replyMs });
show(`tiller, replies of ${replyMs} ms`, paced);
const flatOut = await measureTiller(load);
show("tiller, instant replies", flatOut);
const both = [paced, flatOut];
const targets: Record<string, boolean> = {
  "no event lost": both.every(({ lostEvents }) => lostEvents === 0),
  "under 2 MB a session, with helper processes": both.every((run) => run.mbPerSession + run.helperMbPerSession < 2),
  "p99 from delta to client under 50 ms": both.every(({ p99Ms }) => p99Ms < 50),
  "idle sessions leave memory": both.every(({ leftInMemory }) => leftInMemory === 0),
};
if (values.opencode) {
  const peer = await measureOpencode(resolve(values.opencode), load, peerSeconds);
  show("opencode, instant replies", peer);
  targets["twice opencode's steps a second"] = flatOut.stepsPerSecond >= 2 * peer.stepsPerSecond;
}
for (const [target, met] of Object.entries(targets)) console.log(`${met ? "met   " : "MISSED"} ${target}`);
process.exit(Object.values(targets).every(Boolean) ? 0 : 1);
