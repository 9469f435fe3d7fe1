// Preloaded into the built program, to make it fail at one of its writes to the disk. Plain JavaScript, because
// Node loads it with no compiler. `Injection` in fault.ts describes the settings.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { kind, from, until, nth, share, report } = JSON.parse(process.env.INJECTION);
const { appendFileSync, openSync, writeSync } = fs;
const reportFile = openSync(report, "a");
const tell = (line) => writeSync(reportFile, `${line}\n`);
const die = () => process.kill(process.pid, "SIGKILL");

const TAKES_SPACE = ["appendFileSync", "writeSync", "symlinkSync"];
const pathsByFile = new Map();
let stage = from ? "before" : "inside";
let count = 0;
let full = false;

/** Writes the first part of the data, as a write that is cut short does. */
function writePart(name, [target, data, offset, length, position]) {
  const part = (whole) => Math.min(Math.floor(whole * share), whole - 1);
  if (name === "appendFileSync") appendFileSync(target, data.subarray(0, part(data.length)), { mode: 0o600 });
  if (name === "writeSync") writeSync(target, data, offset, part(length), position);
}

function strike(name, args) {
  if (kind === "kill from outside") return writeSync(2, "<armed>");
  if (kind !== "kill") writePart(name, args);
  if (kind.startsWith("kill")) die();
  full = true;
}

function intercept(name, args, line) {
  const takesSpace = TAKES_SPACE.includes(name) && args[1].length > 0;
  if (stage === "inside" && new RegExp(until).test(line)) {
    stage = "after";
    // The phase must not end before the kill.
    if (nth > 0 && kind.startsWith("kill")) die();
  }
  const counts = stage === "inside" && (takesSpace || kind.startsWith("kill"));
  if (counts) tell(line.slice(0, 200).replaceAll("\n", " "));
  if (counts && ++count === nth) strike(name, args);
  if (stage === "before" && new RegExp(from).test(line)) stage = "inside";
  if (!full || !takesSpace) return;
  full = kind === "full disk";
  throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", syscall: "write" });
}

let nested = false;
for (const name of [...TAKES_SPACE, "renameSync", "unlinkSync", "rmdirSync", "rmSync", "mkdirSync", "chmodSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const path = name === "writeSync" ? pathsByFile.get(args[0]) : args[Number(/^(rename|symlink)/.test(name))];
    // Node builds some of these calls from others, and the code cache is saved whenever a timer says so.
    if (nested || !path || path.includes("/cache/code")) return real(...args);
    nested = true;
    try {
      intercept(name, args, `${name} ${path} ${name === "appendFileSync" ? Buffer.from(args[1]) : ""}`);
      return real(...args);
    } finally {
      nested = false;
    }
  };
}

fs.openSync = (path, ...rest) => {
  const file = openSync(path, ...rest);
  pathsByFile.set(file, path);
  return file;
};

// The watchdog shares the error output, so that its end tells the test when the commands are gone too.
const { spawn } = childProcess;
childProcess.spawn = (program, args, options) =>
  spawn(program, args, args.includes("tiller-watchdog") ? { ...options, stdio: [...options.stdio, 2] } : options);
