import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { button, send, shown, startWeb, useBrowser } from "./test-support/visit.ts";

const visit = useBrowser();

test("what is typed outlasts a mistyped command, a slow upload and the session's deletion elsewhere", async () => {
  const model = await serveScript([say("Seen.")]);
  const project = makeProject();
  const web = await startWeb(project, model.env);
  const page = await visit(web.link);
  const draft = () => page.locator("#message").inputValue();
  await send(page, "/tmp is full");
  await shown(page, "There is no /tmp", ".toasts");
  expect(await draft()).toBe("/tmp is full");

  const upload = new Promise((resolve) => page.route(/name=late/, resolve));
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "late.txt", mimeType: "text/plain", buffer: Buffer.from("came late") });
  await send(page, "Read it");
  await (await upload).continue();
  await shown(page, "Done", ".result");
  expect(model.requests[0].raw).toContain("came late");

  await page.locator("#message").fill("Unsent");
  const id = JSON.parse(await page.evaluate("localStorage['tiller.1.session']"));
  const authorization = `Bearer ${JSON.parse(project.read(`${project.tillerHome}/web-server.json`)).token}`;
  await fetch(`${web.url}/v1/sessions/${id}`, { method: "DELETE", headers: { authorization } });
  await shown(page, "The session was deleted.", ".toasts");
  await shown(page, "What should Tiller do");
  expect(await draft()).toBe("Unsent");
});

test("in a small window the keys and the sidebar bring back a conversation that is covered", async () => {
  const path = `${"a/long/path/".repeat(6)}note.txt`;
  const model = await serveScript([call("write", { path, content: "one\r\ntwo\r\n" }), say("Written.")]);
  const page = await visit((await startWeb(makeProject(), model.env)).link, { viewport: { width: 1024, height: 768 } });
  const message = page.locator("#message");
  await send(page, "Write");
  await page.locator(".request .primary:enabled").waitFor();
  const { height } = await message.boundingBox();
  await page.keyboard.press("Alt+1");
  await page.locator(".panel").waitFor();
  await page.reload();
  await page.locator(".panel").waitFor();
  await page.keyboard.press("Alt+A");
  await page.locator(".request:focus .primary:enabled").waitFor();
  expect((await message.boundingBox()).height).toBe(height);
  await page.keyboard.press("y");
  await button(page, "Review changes").click();
  await page.locator(".panel .added").first().waitFor();
  expect(await page.locator(".panel .added .text").allTextContents()).toEqual(["one", "two"]);
  expect(await page.locator(".change .name").evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);

  await page.setViewportSize({ width: 375, height: 740 });
  await page.locator(".sidebar").waitFor({ state: "detached" });
  await page.keyboard.press("Alt+K");
  await page.locator(".search input:focus").press("Enter");
  await page.locator(".entry > :focus").press("Enter");
  await shown(page, "Written.");
});

test("Option with a digit types its symbol on a Mac keyboard that has one there", async () => {
  const page = await visit((await startWeb(makeProject(), {})).link, { userAgent: "Mozilla/5.0 (Macintosh)" });
  const isTyped = (key: string) =>
    page.locator("#message").evaluate((area, init) => area.dispatchEvent(new KeyboardEvent("keydown", init)), {
      key,
      code: "Digit7",
      altKey: true,
      bubbles: true,
      cancelable: true,
    });
  expect([await isTyped("|"), await isTyped("¶")]).toEqual([true, false]);
});

test("the side chat takes one question after another from the keyboard", async () => {
  const model = await serveScript([say("First answer."), say("Second answer.")]);
  const page = await visit((await startWeb(makeProject(), model.env)).link);
  await page.locator("#message").press("Alt+5");
  for (const answer of ["First answer.", "Second answer."]) {
    await page.locator(".panel input:focus").waitFor();
    await page.keyboard.type("Why?\n");
    await shown(page, answer, ".panel");
  }
});
