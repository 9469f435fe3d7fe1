import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { openTiller } from "./test-support/session.ts";

test("the first run connects a server with a hidden key, tests it and remembers a tier", async () => {
  const { pane, model, project, written } = await openTiller({
    unconfigured: true,
    script: [say("ok"), say("Hello there")],
  });
  await pane.click("A local or custom server");
  await pane.shows("Server address");
  await pane.press("C-u");
  await pane.enter(`${model.url}/v1`);
  await pane.shows("API key");
  await pane.type("\x1b[200~very-secret-key\x1b[201~");
  await pane.shows("•••");
  await pane.press("Enter");
  await pane.shows("Model name");
  await pane.enter("scripted");
  await pane.shows("recommended");
  await pane.click("accept-edits");
  await pane.shows("Now using");
  await pane.enter("Hi");
  expect(await pane.shows("Hello there")).toContain("accept-edits · ");
  expect(model.requests.at(-1)?.headers.authorization).toBe("Bearer very-secret-key");
  expect(project.read(`${project.tillerHome}/config.toml`)).toContain("accept-edits");
  expect(written()).not.toContain("secret");
});

test("/worktree begins a session on a branch of its own", async () => {
  const { pane, project } = await openTiller({ project: makeProject({ a: "a\n" }, { git: true }) });
  await pane.enter("/worktree");
  await pane.shows("Working on branch tiller/");
  expect(project.git("branch")).toContain("tiller/");
});

test("a project whose config is ignored is offered for trust", async () => {
  const project = makeProject({ ".tiller/config.toml": '[permissions]\nallow = ["bash(make)"]\n' }, { git: true });
  const { pane } = await openTiller({ project });
  expect(await pane.shows("Enter choose")).toContain("bash(make)");
  await pane.type("y");
  await pane.shows("Trusted.");
  await pane.enter("/permissions");
  await pane.shows(/allow +bash\(make\)/);
});

test("one hunk is undone in review, and Esc twice previews and rewinds the turn", async () => {
  const original = `first\n${"same\n".repeat(20)}last\n`;
  const edits = [
    { old: "first", new: "FIRST" },
    { old: "last", new: "LAST" },
  ];
  const script = [call("read", { path: "a.txt" }), call("edit", { path: "a.txt", edits }), say("Edited")];
  const { pane, project } = await openTiller({
    files: { "a.txt": original },
    script,
    args: ["Shout it", "--permission-mode", "auto"],
  });
  await pane.shows("Changed  a.txt");
  await pane.enter("/changes");
  await pane.shows(/to review.*\+ FIRST/s);
  await pane.press("Enter");
  await pane.shows("Hunk 2");
  await pane.type("u");
  await pane.shows(/Hunk 1.*undone/);
  expect(project.read("a.txt")).toBe(original.replace("last", "LAST"));
  await pane.press("Escape");
  await pane.shows("partly undone");
  await pane.press("Escape");
  await pane.shows("Describe a task");

  await pane.press("Escape", "Escape");
  await pane.shows("Go back to before a turn");
  await pane.press("Enter");
  await pane.click("Files and conversation");
  await pane.shows("Change 1 file?");
  expect(project.read("a.txt")).toContain("LAST");
  await pane.type("y");
  expect(await pane.shows("› Shout it")).not.toContain("Edited");
  expect(project.read("a.txt")).toBe(original);
});

test("sessions are begun afresh and picked again, and leaving says how to resume", async () => {
  const { pane, written } = await openTiller({ script: [say("First answer")], args: ["First question"] });
  await pane.shows("Done");
  await pane.enter("/new");
  await pane.hides("First answer");
  await pane.enter("/nonesuch");
  await pane.shows("There is no /nonesuch");
  await pane.enter("/resume");
  await pane.click("First question");
  await pane.shows("First answer");
  await pane.press("C-c", "C-c");
  await pane.until(() => written().includes("Resume with"));
  expect(written()).toMatch(/Resume with: tiller -r \w+/);
});
