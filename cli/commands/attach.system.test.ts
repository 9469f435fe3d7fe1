import { startRelay } from "@tiller/http/test-support/relay";
import { heard, held, serve, TOKEN, WRITE_NOTE, watch } from "@tiller/http/test-support/served";
import { startTiller, TILLER } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { say, serveScript } from "@tiller/testing/script";
import { Pane } from "@tiller/tui/test-support/tmux";
import { expect, onTestFinished, test } from "vitest";

test("the interface works on a server, rides out a lost connection, and leaves the session running", async () => {
  const { reply, release } = held(WRITE_NOTE[0]);
  const { url, client, project } = await serve((_, index) => (index === 0 ? reply : WRITE_NOTE[1]));
  const relay = await startRelay(url);
  const laptop = makeProject();
  const env = { ...laptop.env, TILLER_TOKEN: TOKEN };
  const pane = new Pane({ socket: `${laptop.base}/tmux`, cwd: laptop.root, env, columns: 110, rows: 30 });
  await pane.start([process.execPath, TILLER, "attach", relay.url]);
  onTestFinished(() => pane.close());
  await pane.shows("scripted");
  await pane.enter("Write the note");
  const [{ id }] = (await client.request({ type: "list_sessions" })).sessions;
  const events = await watch(client, id);
  await heard(events, "user_message");

  relay.cut();
  await pane.shows("Connection lost");
  release();
  const approval = await heard(events, "approval_requested");
  relay.mend();
  await pane.shows("hello");
  await pane.hides("Connection lost");
  await pane.enter("/exit");
  // The notice that the pane is dead pushes the first line into the history.
  await pane.until(async () => (await pane.screen("-S", "-")).includes(`tiller attach ${relay.url} -r ${id}`));

  await client.send(id, { type: "approve", id: approval.id, decision: "allow" });
  await pane.tmux("respawn-pane", "-k", process.execPath, TILLER, "attach", relay.url, "-r", id);
  await pane.shows("Written.");
  expect([project.exists("note.txt"), laptop.exists("note.txt")]).toEqual([true, false]);
});

test("the interface finds the token of `tiller web`, and the new one after a restart", async () => {
  const project = makeProject();
  const { env } = await serveScript([say("First."), say("Second.")]);
  async function startWeb(port) {
    const web = startTiller(project, ["web", "--no-open", "--port", port], { env });
    await expect.poll(() => web.output.stdout).toContain("#code=");
    return { ...web, url: new URL(/http:\S+/.exec(web.output.stdout)[0]) };
  }
  const { url, child, done } = await startWeb("0");
  const pane = new Pane({
    socket: `${project.base}/tmux`,
    cwd: project.root,
    env: project.env,
    columns: 110,
    rows: 30,
  });
  await pane.start([process.execPath, TILLER, "attach", url.origin, "One"]);
  onTestFinished(() => pane.close());
  await pane.shows("First.");

  child.kill("SIGTERM");
  await done;
  await pane.shows("Connection lost");
  await startWeb(url.port);
  await pane.hides("Connection lost");
  await pane.enter("Two");
  await pane.shows("Second.");
});
