import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { button, send, shown, startWeb, useBrowser } from "./test-support/visit.ts";

const visit = useBrowser();

test("signing in leaves the token out of the address and the output, and its link works once", async () => {
  const project = makeProject();
  const web = await startWeb(project, {});
  const page = await visit(web.link);
  await shown(page, "Connect a model");
  const token = JSON.parse(project.read(`${project.tillerHome}/web-server.json`)).token;
  expect(page.url()).toBe(`${web.url}/`);
  expect(web.output.stdout + web.output.stderr).not.toContain(token);
  const { errors } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
  expect(errors).toEqual([]);

  const other = await visit(web.link);
  await shown(other, "has been used");
  await other.getByLabel("Token").fill(token);
  await button(other, "Sign in").click();
  await shown(other, "Connect a model");
  for (const tab of [page, other]) expect(await tab.evaluate("JSON.stringify(localStorage)")).not.toContain(token);
});

test("markup in replies, file names and output stays text, and nothing is loaded from elsewhere", async () => {
  const markup = "<img src=x onerror=document.title=1>";
  const model = await serveScript(
    ({ results }) =>
      [
        call("write", { path: `${markup}.txt`, content: markup }),
        call("bash", { command: "cat *.txt" }),
        say(
          `${markup}\n\n<script>document.title=1</script>\n\n![picture](${model.url}/a.png) [link](javascript:void(0))\n\n${"*".repeat(4000)}deep${"*".repeat(4000)}`,
        ),
      ][results.length],
  );
  const web = await startWeb(makeProject(), model.env, "--permission-mode", "yolo");
  const page = await visit(web.link);
  const asked = [];
  page.on("request", (request) => asked.push(new URL(request.url()).origin));
  await send(page, markup);
  await button(page, "Review changes").click();
  await shown(page, markup, ".panel .added");
  await button(page, /bash/).click();
  await shown(page, markup, ".log");
  await shown(page, "<script>", ".item-reply");
  expect(await page.locator("body script, main img, .panel img").count()).toBe(0);
  expect(await page.locator(".item-reply a").allInnerTexts()).toEqual(["picture"]);
  expect(new Set(asked)).toEqual(new Set([web.url]));
  expect((await fetch(web.url)).headers.get("content-security-policy")).not.toContain("unsafe");
});

test("a dev server in the sandbox is previewed, and its page has neither the token nor the API", async () => {
  const server = `require("http").createServer((_, reply) => reply.end("Shop")).listen(0, "127.0.0.1")`;
  const web = await startWeb(makeProject({ "server.js": server }), {});
  const page = await visit(web.link);
  await send(page, "/run node server.js");
  await button(page, "Preview").click();
  await page.frameLocator(".page").getByText("Shop").waitFor();
  const reached = await page.frames()[1].evaluate(async (url) => {
    const tries = [async () => parent.localStorage.length, () => fetch(`${url}/v1/server`)];
    return [
      localStorage.length,
      document.cookie,
      ...(await Promise.allSettled(tries.map((one) => one()))).map(({ status }) => status),
    ];
  }, web.url);
  expect(reached).toEqual([0, "", "rejected", "rejected"]);

  await page.locator(".panel input").fill(web.url);
  await page.keyboard.press("Enter");
  await shown(page, "Only another port", ".panel");
});

test("the terminal is a real one that outlasts a reload, and is off under a cap", async () => {
  const page = await visit((await startWeb(makeProject(), {})).link);
  const screen = page.frameLocator(".shell-page").locator(".xterm-rows");
  await button(page, "Terminal").click();
  await screen.getByText(/[$#]/).waitFor();
  await page.keyboard.type("test -t 0 && echo sum=$((40+2))\n");
  await screen.getByText("sum=42").waitFor();
  await page.reload();
  await screen.getByText("sum=42").waitFor();
  await send(page, "!ls -l /proc/self/fd/");
  await shown(page, "0 ->", ".log");
  expect(await page.locator(".log").innerText(), "a command must not inherit the pty").not.toContain("ptmx");
  await page.frameLocator(".shell-page").locator(".xterm-screen").click();
  await page.keyboard.type("exit\n");
  await shown(page, "The shell has exited.", ".panel");

  const capped = await visit((await startWeb(makeProject(), {}, "--max-permission-mode", "auto")).link);
  await button(capped, "Terminal").click();
  await shown(capped, "The terminal is off", ".panel");
});
