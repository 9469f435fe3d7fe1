import { fileURLToPath } from "node:url";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { longSession } from "./test-support/long-session.ts";
import { gate, openTiller } from "./test-support/session.ts";

const CLEAR = "\x1b[2J";
const WHEEL_UP = "\x1b[<64;5;5M";
const DENO = fileURLToPath(new URL("../node_modules/.bin/deno", import.meta.url));

const numbered = (count: number, from = 0) =>
  Array.from({ length: count }, (_, index) => `line ${from + index}`).join("\n");
const top = (screen: string) => screen.split("\n").slice(0, 15);

test("the view holds still while scrolled up, nothing clears the screen, and a spinner tick changes one row", async () => {
  const [second, third] = [gate(), gate()];
  const replies = [
    { text: numbered(100), ...call("glob", { pattern: "*" }) },
    second.opened.then(() => ({
      text: numbered(2000, 100),
      chunk: 200,
      paceMs: 1,
      ...call("glob", { pattern: "*.a" }),
    })),
    third.opened.then(() => say("The end")),
  ];
  const { pane, model, written } = await openTiller({ script: (_, index) => replies[index] });
  await pane.enter("Count");
  await pane.shows("✓ glob");
  await pane.type(WHEEL_UP.repeat(10));
  const before = await pane.shows("Ctrl+End");
  second.open();
  await pane.until(() => model.requests.length === 3);

  const still = await pane.shows("Thinking");
  const ticked = await pane.until((screen) => screen !== still);
  expect(ticked.split("\n").filter((row, y) => row !== still.split("\n")[y])).toHaveLength(1);
  third.open();
  expect(top(await pane.hides("Thinking"))).toEqual(top(before));
  await pane.press("C-End");
  expect(await pane.shows("The end")).toContain("line 2099");
  expect(written().slice(written().indexOf("Describe"))).not.toContain(CLEAR);
});

test("after resizing in the middle of a stream, the screen equals a fresh draw", async () => {
  const text = `${"Some **words** and 中文字符 that wrap in different places. ".repeat(6)}\n\n`.repeat(12);
  const rest = gate();
  const replies = [
    { text, chunk: 12, paceMs: 1, ...call("glob", { pattern: "*" }) },
    rest.opened.then(() => say("The end")),
  ];
  const { pane, project } = await openTiller({ size: [120, 24], script: (_, index) => replies[index] });
  await pane.enter("Write");
  await pane.shows("Some words");
  await pane.resize(30, 24);
  await pane.shows(/^─{29}$/m);
  await pane.resize(120, 24);
  rest.open();
  await pane.shows("Done");
  const resized = await pane.shows(/^─{119}$/m);
  await pane.press("C-d");
  await pane.until(() => pane.hasEnded());

  const fresh = await openTiller({ size: [120, 24], project, args: ["-c"] });
  expect(await fresh.pane.shows("Done")).toBe(resized);
});

test("the real cursor sits on the caret's cell among wide characters", async () => {
  const { pane } = await openTiller();
  await pane.type("日本語한글");
  await pane.press("Left", "Left");
  const { y } = await pane.locate("› 日本語한글");
  await pane.until(async () => (await pane.ask("#{cursor_x},#{cursor_y},#{cursor_flag}")) === `8,${y},1`);
  await pane.type(`\x1b[<0;5;${y + 1}M\x1b[<0;5;${y + 1}mx`);
  expect(await pane.shows("x本")).toContain("› 日x本語한글");
});

const MODES_ON = "\x1b[22;0t\x1b[?2004h\x1b[?1004h\x1b[>4;1m\x1b[>1u\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const MODES_OFF = "\x1b[?1006l\x1b[?1002l\x1b[?1000l\x1b[<u\x1b[>4m\x1b[?1004l\x1b[?2004l\x1b[23;0t";

test.for(["quitting", "SIGTERM", "a thrown error", "suspending"])(
  "%s restores every mode, in reverse order",
  async (way) => {
    const project = makeProject({ "fault.cjs": 'process.on("SIGUSR2", () => { throw new Error("A fault"); });' });
    const shell = '"$@"; echo "status $?"; stty -a | grep -o " icanon"; read; fg; read';
    const node = [process.execPath, "--require", "./fault.cjs"];
    const launcher = ["bash", "-mc", shell, "bash", "sh", "-c", 'echo $$ > pid; exec "$@"', "sh", ...node];
    const { pane, written } = await openTiller({ project, launcher });
    if (way === "quitting") await pane.press("C-c", "C-c");
    else if (way === "suspending") await pane.press("C-z");
    else process.kill(Number(project.read("pid")), way === "SIGTERM" ? way : "SIGUSR2");

    const screen = await pane.shows(" icanon");
    expect(screen).toMatch(
      { quitting: "status 0", SIGTERM: "status 143", suspending: "Stopped" }[way] ?? /A fault.*status 1/s,
    );
    expect(await pane.ask("#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}")).toBe("0001");
    await pane.until(() => written().includes("icanon"));
    const order = ["\x1b[?1049h", MODES_ON, MODES_OFF, "\x1b[?1049l"].map((sequence) => written().indexOf(sequence));
    expect(order).not.toContain(-1);
    expect(order).toEqual(order.toSorted((a, b) => a - b));
    if (way !== "suspending") return;
    await pane.press("Enter");
    await pane.shows("Describe a task");
    await pane.enter("/exit");
    await pane.shows("Stopped");
  },
);

test("dragging over a wrapped command copies its source exactly, and a visible key releases the mouse", async () => {
  const command = `START ${"--flag=value  two\tspaces 字 ".repeat(7)}END`;
  const { pane } = await openTiller({ script: [say(`\`\`\`sh\n${command}\n\`\`\``)] });
  await pane.enter("Show it");
  await pane.shows("Done");
  const [from, to] = [await pane.locate("START"), await pane.locate("END")];
  await pane.type(`\x1b[<0;1;${from.y + 1}M\x1b[<32;80;${to.y + 1}M\x1b[<0;80;${to.y + 1}m`);
  expect(await pane.shows("Copied")).toContain("F2 mouse");
  expect(await pane.tmux("show-buffer")).toBe(command);

  await pane.press("F2");
  await pane.shows("Mouse released");
  expect(await pane.ask("#{mouse_any_flag}")).toBe("0");
});

test("control sequences from the model and its tools are shown, not obeyed", async () => {
  const attack = "\x1b]2;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b[?1049l\x9b2J";
  const script = [{ text: `said ${attack}`, ...call("read", { path: "a.txt" }) }, say("The end")];
  const { pane, written } = await openTiller({ files: { "a.txt": `stored ${attack}` }, script });
  await pane.enter("Read");
  await pane.shows("Done");
  await pane.click("read a.txt");
  expect(await pane.shows("stored ␛]2;owned␇")).toContain("said ␛]2;owned␇");
  expect(await pane.ask("#{pane_title},#{alternate_on}")).toBe("Read,1");
  expect(written()).not.toContain("\x1b]52");
});

test("a session of 10,000 messages opens at its end, and search and scrolling reach its start", async () => {
  const project = await longSession(5000);
  const { pane } = await openTiller({ project, args: ["-c"] });
  await pane.shows("Answer 5000");
  await pane.press("C-f");
  await pane.shows("Find");
  await pane.type("question 77.");
  await pane.shows("Answer 77.");
  await pane.press("C-c", "C-Home");
  expect(await pane.shows("Question 1.")).toContain("Answer 2.");
});

test("it speaks Chinese by locale, without colour under NO_COLOR, at 40 columns and under Deno", async () => {
  const env = { LANG: "zh_CN.UTF-8", NO_COLOR: "1" };
  const script = [say("```ts\nconst 答案 = 42;\n```")];
  const { pane, written } = await openTiller({ env, size: [40, 20], script, launcher: [DENO, "run", "-A"] });
  await pane.enter("你好");
  expect(await pane.shows("完成")).toContain("│ const 答案 = 42;");
  expect(written()).not.toContain("38;5;");
  await pane.resize(60, 20);
  await pane.shows(/^─{59}$/m);
  await pane.press("C-c", "C-c");
  await pane.until(() => written().includes("继续此会话：tiller -r "));
});

test("under Deno, a missing permission is named on the screen, and Deno asks nothing behind it", async () => {
  const launcher = [DENO, "run", "--allow-env", "--allow-read", "--allow-write", "--allow-net"];
  const { pane, written } = await openTiller({ env: { DISPLAY: ":none", EDITOR: "true" }, size: [120, 30], launcher });
  await pane.press("C-v");
  await pane.shows("To start xclip, Deno needs --allow-run");
  await pane.press("C-g");
  await pane.shows("To start true, Deno needs --allow-run");
  expect(written()).not.toMatch(/Cannot prompt|Deno requests/);
});
