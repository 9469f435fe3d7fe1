// Makes docs/web-app.png from a real run with a scripted model. Needs a build and Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { launchChromium } from "@tiller/http/app/test-support/chromium";
import { createHttpClient } from "@tiller/http/client";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { demoScript } from "../cli/demo-project.ts";

const home = mkdtempSync(join(tmpdir(), "tiller-capture-"));
const token = crypto.randomUUID();
const env = { PATH: process.env.PATH ?? "", HOME: home, TILLER_TOKEN: token };
const [bill, shop] = [join(home, "split-bill"), join(home, "storefront")];
cpSync("cli/demo/project", bill, { recursive: true });
mkdirSync(shop);

const args = [resolve("dist/tiller.js"), "web", "--no-open", "--json", "--port", "0"];
const server = spawn(process.execPath, args, { cwd: bill, env, stdio: ["ignore", "pipe", "inherit"] });
const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
const { url } = JSON.parse((await lines.next()).value);
const { link } = JSON.parse((await lines.next()).value);
const client = createHttpClient({ url, token });
const browser = await launchChromium();

async function begin(cwd: string, prompt: string, script: unknown, options: RunOptions = {}): Promise<void> {
  const model = join(home, `${crypto.randomUUID()}.json`);
  writeFileSync(model, JSON.stringify(script));
  const { id } = await client.request({ type: "create_session", cwd, provider: "scripted", model, ...options });
  await client.send(id, { type: "prompt", prompt });
}

const replying = (...replies: object[]): object => ({ version: 1, replies });
const running = (command: string): object => replying({ calls: [{ name: "bash", args: { command } }] });

try {
  await begin(shop, "Explain the checkout flow", replying({ text: "It has three steps." }));
  await begin(shop, "Upgrade the payment library", running("npm install stripe"));
  await begin(shop, "Speed up the product search", running("sleep 60"), { permissionMode: "auto" });
  await begin(bill, "Review the public API", replying({ text: "It exports one function." }));
  const check = "node check.js";
  await begin(bill, "Fix the failing test.", demoScript(check), { permissionMode: "auto", verify: [check] });

  const page = await browser.newPage({ viewport: { width: 1560, height: 970 }, deviceScaleFactor: 1.5 });
  await page.goto(link);
  await page.locator(".entry").getByText("Fix the failing test.").click();
  await page.getByRole("button", { name: "Review changes" }).click();
  for (const part of [".panel .diff", ".entry.needs_you"]) await page.locator(part).waitFor();
  await page.locator(".entry", { hasText: "Fix the failing test." }).getByText("Done").waitFor();
  await page.locator("#message").click();
  await page.screenshot({ path: "docs/web-app.png" });
} finally {
  await browser.close();
  server.kill("SIGINT");
  await once(server, "exit");
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
