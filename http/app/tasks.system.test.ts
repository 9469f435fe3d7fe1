import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { held, STALL, WRITE_NOTE } from "../test-support/served.ts";
import { button, send, shown, startWeb, useBrowser } from "./test-support/visit.ts";

const visit = useBrowser();

test("the first run connects a model by keyboard, finishes the task and never sends the key back", async () => {
  const model = await serveScript([say("ok"), ...WRITE_NOTE]);
  const project = makeProject();
  const page = await visit((await startWeb(project, {})).link);
  const replies = [];
  page.on("requestfinished", (request) => replies.push(request.response().then((reply) => reply.text())));
  async function answer(title: string, text: string) {
    await page.getByRole("dialog", { name: title }).waitFor();
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  }
  await send(page, "Write a note");
  await answer("Connect a model", "custom");
  await answer("Server address", `${model.url}/v1`);
  await answer("API key", "sk-typed-in-the-page");
  await answer("Model", "scripted");
  await page.getByRole("option", { name: /^accept-edits/ }).click();
  await shown(page, "Done", ".result");
  expect(project.read("note.txt")).toBe("hello\n");
  expect(model.requests.at(-1).headers.authorization).toBe("Bearer sk-typed-in-the-page");

  await button(page, "Settings").click();
  await shown(page, "has a key", ".panel");
  await button(page, "Show: Settings").click();
  await page.getByRole("dialog").waitFor();
  expect((await Promise.all(replies)).join() + (await page.evaluate("JSON.stringify(localStorage)"))).not.toContain(
    "sk-typed",
  );
});

test("an edit is approved from the keyboard, and one of its hunks is undone", async () => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index}.\n`).join("");
  const edits = [
    { old: "line 0.", new: "first" },
    { old: "line 19.", new: "last" },
  ];
  const model = await serveScript([
    call("read", { path: "a.txt" }),
    call("edit", { path: "a.txt", edits }),
    say("Edited."),
  ]);
  const project = makeProject({ "a.txt": lines });
  const page = await visit((await startWeb(project, model.env)).link);
  await send(page, "Edit it");
  await shown(page, "first", ".request .added");
  await page.locator(".request .primary:enabled").waitFor();
  expect(project.read("a.txt")).toBe(lines);
  await page.keyboard.press("Alt+A");
  await page.locator(".request:focus").press("y");

  await button(page, "Review changes").click();
  await button(page, /^Undo: Hunk 2/).click();
  await shown(page, "partly undone", ".panel");
  expect(project.read("a.txt")).toBe(lines.replace("line 0.", "first"));
  await button(page, "Redo: a.txt").click();
  await expect.poll(() => project.read("a.txt")).toContain("last");
});

test("more sessions and tabs than the browser has connections all go on, and one that needs the user says so", {
  timeout: 240_000,
}, async () => {
  const write = held(WRITE_NOTE[0]);
  const model = await serveScript(({ raw, results }) =>
    !raw.includes("Task 0") ? STALL : results.length > 0 ? say("Written.") : write.reply,
  );
  const web = await startWeb(makeProject(), model.env);
  const page = await visit(web.link);
  for (let number = 0; number < 8; number++) {
    await send(page, `Task ${number}`);
    await shown(page, `Task ${number}`, ".entry.working");
    await page.keyboard.press("Alt+N");
    await page.locator(".welcome").waitFor();
  }
  await page.evaluate(
    "window.told = []; Notification = class { static permission = 'granted'; constructor(title, { body }) { told.push([title, body]) } }; 0",
  );
  write.release();
  await shown(page, "Task 0", ".entry.needs_you");
  expect(await page.title()).toMatch(/^\(1\)/);
  expect(await page.evaluate("told")).toEqual([["Needs you", "project: Task 0"]]);
  await page.keyboard.press("Alt+A");
  await page.locator(".request").waitFor();

  let tab = page;
  for (let count = 0; count < 7; count++) {
    tab = await page.context().newPage();
    await tab.goto(web.url);
    await tab.locator(".request").waitFor();
  }
  await button(tab, "Yes").click();
  await shown(tab, "Written.");
  await page.locator(".banner").click();
  await shown(page, "Written.");
  expect(await page.locator(".entry.working").count()).toBe(7);
});

test("a reload and a server restart in the middle of a reply lose neither the session nor the draft", async () => {
  const model = await serveScript([
    { text: `First ${"word ".repeat(5000)}`, chunk: 5, paceMs: 30 },
    say("Back again."),
  ]);
  const project = makeProject();
  const web = await startWeb(project, model.env);
  const page = await visit(web.link);
  await send(page, "Talk");
  await shown(page, "word word");
  await page.locator("#message").fill("Carry on");
  await page.reload();
  await shown(page, "First word word");
  expect(await page.locator("#message").inputValue()).toBe("Carry on");

  web.child.kill("SIGKILL");
  await shown(page, "Reconnecting");
  const { link } = await startWeb(project, model.env, "--port", new URL(web.url).port);
  await shown(page, "Sign in to Tiller");
  await (await page.context().newPage()).goto(link);
  await shown(page, "Interrupted", ".result");
  await page.locator("#message").press("Enter");
  await shown(page, "Back again.");
  expect(await page.locator(".item-user").allInnerTexts()).toEqual(["Talk", "Carry on"]);
});

test("a running turn is steered, queued for and interrupted, and a side chat cannot write", async () => {
  const model = await serveScript(({ raw, results }) =>
    !raw.includes("side question") ? STALL : results.length > 0 ? say("Only looking.") : WRITE_NOTE[0],
  );
  const project = makeProject();
  const page = await visit((await startWeb(project, model.env, "--permission-mode", "yolo")).link);
  await send(page, "Work");
  await button(page, "Interrupt").waitFor();
  await send(page, "Afterwards", "Alt+Enter");
  await shown(page, "Queued");
  await button(page, "Take back").click();
  await expect.poll(() => page.locator("#message").inputValue()).toBe("Afterwards");
  await send(page, "Faster");
  await shown(page, "Steering");

  await send(page, "/btw Why?");
  await shown(page, "Only looking.", ".panel");
  expect(project.exists("note.txt")).toBe(false);
  expect(await page.locator(".panel .item-user").allInnerTexts()).toEqual(["Why?"]);
  expect(await page.locator("main").innerText()).not.toContain("Why?");
  await expect.poll(() => page.locator(".entry").allInnerTexts()).toEqual([expect.stringContaining("Working")]);
  await page.locator("#message").press("Escape");
  await shown(page, "Interrupted", ".result");
});

test("mentioned, dropped, pasted and chosen files reach the model", async () => {
  const model = await serveScript([say("Seen.")]);
  const page = await visit((await startWeb(makeProject({ "docs/my plan.txt": "the plan" }), model.env)).link);
  await page.locator("#message").pressSequentially("Read @plan");
  await page.getByRole("option", { name: "docs/my plan.txt" }).waitFor();
  await page.keyboard.press("Tab");
  await page.evaluate(() => {
    const carrying = (name: string) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([`inside ${name}`], name));
      return transfer;
    };
    dispatchEvent(new DragEvent("drop", { dataTransfer: carrying("dropped.txt") }));
    document
      .querySelector("#message")
      .dispatchEvent(new ClipboardEvent("paste", { clipboardData: carrying("pasted.txt") }));
  });
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } });
  await page.locator("input[type=file]").setInputFiles({ name: "shot.png", mimeType: "image/png", buffer });
  await expect.poll(() => page.locator(".files .chip").count()).toBe(3);
  await page.keyboard.press("Enter");
  await shown(page, "Seen.");
  for (const text of ["the plan", buffer.toString("base64"), "inside dropped.txt", "inside pasted.txt"])
    expect(model.requests[0].raw).toContain(text);
});

test("a folder is opened, and sessions keep their drafts and are renamed, forked, found and deleted", async () => {
  const model = await serveScript(() => say("A needle."));
  const project = makeProject({ "../home/other/readme.txt": "" });
  const page = await visit((await startWeb(project, model.env)).link);
  const act = async (session: string, action: string) => {
    await button(page, `Actions for ${session}`).first().click();
    await page.getByRole("option", { name: action }).click();
  };
  await send(page, "First");
  await shown(page, "Done", ".result");
  await page.locator("#message").fill("Unsent");
  await button(page, "Open a folder").click();
  await page.getByRole("option", { name: "Type a path" }).click();
  await page.getByRole("textbox", { name: "Open a folder" }).fill("~/other");
  await page.keyboard.press("Enter");
  await shown(page, "What should Tiller do in other?");
  expect(await page.locator("#message").inputValue()).toBe("");
  await page.locator(".entry").getByText("First").click();
  await expect.poll(() => page.locator("#message").inputValue()).toBe("Unsent");

  await act("First", "Rename");
  await page.getByRole("textbox", { name: "Name this session" }).fill("Named");
  await page.keyboard.press("Enter");
  await act("Named", "Fork");
  await shown(page, "Forked from");
  await page.getByRole("searchbox").fill("NEEDLE");
  await expect.poll(() => page.locator(".entry small").allInnerTexts()).toEqual(["A needle.", "A needle."]);
  await act("Named", "Delete");
  await page.getByRole("option", { name: "Yes" }).click();
  await expect.poll(() => page.locator(".entry").count()).toBe(1);
});
