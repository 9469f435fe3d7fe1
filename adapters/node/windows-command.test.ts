import { expect, test } from "vitest";
import { windowsCommand } from "./windows-command.ts";

const FILES = String.raw`C:\work\git.exe C:\work\bin\run.cmd C:\git\git.exe C:\js\npx C:\js\npx.cmd C:\git\cmd.exe`;
const env = { Path: String.raw`.;;"C:\git";C:\js`, SystemRoot: String.raw`D:\Win` };

const command = (program: string, ...args: string[]) =>
  windowsCommand({ program, args, cwd: "C:/work", env }, (path) => FILES.split(" ").includes(path));

test("a program comes from the PATH, and from the project only by its path", () => {
  expect(command("git", "status")).toEqual({ program: String.raw`C:\git\git.exe`, args: ["status"], verbatim: false });
  expect(command("./bin/run").args.at(-1)).toBe(String.raw`""C:\work\bin\run.cmd""`);
  expect(() => command("run")).toThrow("ENOENT");
});

test("a batch file's arguments stay text", () => {
  const { program, args, verbatim } = command("npx", 'a" & calc', "%PATH%", "C:\\dir\\");

  expect([program, verbatim]).toEqual([String.raw`D:\Win\System32\cmd.exe`, true]);
  expect(args.at(-1)).toBe(String.raw`""C:\js\npx.cmd" "a"" & calc" "%%cd:~,%PATH%%cd:~,%" "C:\dir\\""`);
  expect(() => command("npx", "a\ncalc")).toThrow("line break");
});

test("a command for cmd.exe keeps its own quotes", () => {
  expect(command("cmd.exe", "/c", 'op read "a b"').args.at(-1)).toBe('"op read "a b""');
});
