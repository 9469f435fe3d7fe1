import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { button, send, shown, startWeb, useBrowser } from "./test-support/visit.ts";

const visit = useBrowser();

test("the demo plays with no model, stays out of the user's sessions and leads back to the project", async () => {
  const project = makeProject();
  const page = await visit((await startWeb(project, {})).link);
  await button(page, "Watch the demo").click();
  await shown(page, "The model is scripted");
  await shown(page, "split.js", ".result");
  await button(page, "Review changes").click();
  await shown(page, "leftOver", ".panel");
  await button(page, "Leave the demo").click();
  await shown(page, project.root, ".welcome");
  expect(await page.locator(".sidebar").innerText()).not.toContain("failing test");
});

test("a failed call shows why, the arrows bring back what was sent, and the agent's errors are in Chinese", async () => {
  const model = await serveScript([call("read", { path: "missing.txt" }), say("One."), say("Two.")]);
  const page = await visit((await startWeb(makeProject(), model.env)).link, { locale: "zh-CN" });
  await send(page, "first");
  await shown(page, "missing.txt does not exist");
  await page.locator(".result").waitFor();
  await send(page, "second");
  await shown(page, "Two.");
  const box = page.locator("#message");
  for (const [key, text] of [
    ["ArrowUp", "second"],
    ["ArrowUp", "first"],
    ["ArrowDown", "second"],
    ["ArrowDown", ""],
  ]) {
    await box.press(key);
    await expect.poll(() => box.inputValue()).toBe(text);
  }
  await box.fill("my own");
  await box.press("ArrowUp");
  expect(await box.inputValue()).toBe("my own");
  await send(page, "/cwd nowhere");
  await shown(page, "不是目录", ".toasts");
});

test("/worktree begins a session on a branch of its own", async () => {
  const project = makeProject({ a: "a\n" }, { git: true });
  const page = await visit((await startWeb(project, {})).link);
  await send(page, "/worktree ");
  await shown(page, "Working on branch tiller/");
  await shown(page, /^tiller\/\w+$/, ".sidebar");
  expect(project.git("branch")).toContain("tiller/");
});
