import { runTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";

test("-p refuses a command of the interfaces, but not the user's own of that name or a path", async () => {
  const model = await serveScript([say("One."), say("Two.")]);
  const project = makeProject();
  project.write({ [`${project.tillerHome}/commands/review.md`]: "Look closely." });
  const run = (prompt) => runTiller(project, ["-p", prompt], { env: model.env });

  expect(await run("/undo")).toMatchObject({ code: 2, stderr: expect.stringContaining("not with -p") });
  expect(model.requests).toEqual([]);
  expect(await run("/review")).toMatchObject({ code: 0, stdout: "One.\n" });
  expect(await run("/tmp is full")).toMatchObject({ code: 0, stdout: "Two.\n" });
});
