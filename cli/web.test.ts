import { chmodSync, statSync, utimesSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";

test("the browser is given only a private file, whose code lets one visitor in for a while", async () => {
  const recorder = '#!/bin/sh\necho "$@" > "$HOME/part" && mv "$HOME/part" "$HOME/$(basename "$0")"\n';
  const project = makeProject({ "../bin/xdg-open": recorder, "../bin/google-chrome": recorder });
  for (const name of ["xdg-open", "google-chrome"]) chmodSync(`${project.base}/bin/${name}`, 0o755);
  const env = { PATH: `${project.base}/bin:${project.env.PATH}` };
  async function opened(by: string) {
    await expect.poll(() => project.exists(`../home/${by}`)).toBe(true);
    const given = project.read(`../home/${by}`).trim();
    const page = fileURLToPath(given.replace("--app=", ""));
    const [, url, code] = /url=(.*)#code=(\w+)/.exec(project.read(page));
    return {
      given,
      page,
      url,
      code,
      redeem: () => fetch(`${url}sign-in`, { method: "POST", headers: { "tiller-code": code } }),
    };
  }

  project.write({ [`${project.tillerHome}/server-token`]: "handed-to-ci" });
  chmodSync(`${project.tillerHome}/server-token`, 0o600);
  const { output, child, done } = startTiller(project, ["web", "--port", "0"], { env });
  const tab = await opened("xdg-open");
  const token = JSON.parse(project.read(`${project.tillerHome}/web-server.json`)).token;
  expect(statSync(tab.page).mode & 0o777).toBe(0o600);
  expect(project.read(tab.page)).not.toContain(token);
  const replies = await Promise.all([tab.redeem(), tab.redeem()]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 403]);
  const { pass } = await replies.find(({ ok }) => ok).json();
  const statusWith = async (secret) =>
    (await fetch(`${tab.url}v1/server`, { headers: { authorization: `Bearer ${secret}` } })).status;
  expect(pass).not.toBe(token);
  expect([await statusWith(pass), await statusWith("handed-to-ci")]).toEqual([200, 401]);
  for (const secret of [token, tab.code]) expect(tab.given + output.stdout + output.stderr).not.toContain(secret);

  expect((await runTiller(project, ["web", "--app"], { env })).code).toBe(0);
  const window = await opened("google-chrome");
  expect(window).toMatchObject({ given: expect.stringMatching(/^--app=file:/), url: tab.url });
  utimesSync(window.page, 0, 0);
  expect((await window.redeem()).status).toBe(403);

  child.kill("SIGTERM");
  await done;
  expect(project.exists(`${project.tillerHome}/web-server.json`)).toBe(false);
});
