import { call, say } from "@tiller/testing/script";
import { delegate, team } from "@tiller/testing/team/team";
import { expect, test } from "vitest";
import { gate, openTiller } from "./test-support/session.ts";

test("/agents follows sub-agents live, opens a transcript and merges held work", async () => {
  const { opened, open } = gate();
  const { pane, project } = await openTiller({
    args: ["--permission-mode", "accept-edits"],
    script: team({
      main: [delegate({ task: "do-write", hold: true }, { task: "look-around", role: "scout" }), say("All over.")],
      "do-write": [call("write", { path: "a.txt", content: "a\n" }), () => opened.then(() => say("Wrote the file."))],
    }),
  });
  await pane.enter("Go.");
  await pane.shows("a1 write a.txt");
  await pane.enter("/agents");
  await pane.shows(/a1 coder +do-write +running.*a2 scout +look-around +done.*● write a\.txt/s);
  open();
  await pane.shows(/do-write +done · 1 waiting.*Wrote the file\./s);
  await pane.press("Enter");
  await pane.shows(/Agent a1.*Wrote the file\./s);
  await pane.press("Escape");
  await pane.shows("All over.");
  await pane.hides("Agent a1");

  await pane.enter("/agents");
  await pane.shows("m merge");
  await pane.type("m");
  await pane.shows("Every file");
  await pane.press("Enter");
  await pane.shows("Merged: a.txt");
  expect(project.read("a.txt")).toBe("a\n");
});

test("/research shows its report", async () => {
  const { pane } = await openTiller({
    files: { "api/server.txt": "s" },
    script: team({
      "Map the project": [say(JSON.stringify({ overview: "A shop.", modules: [{ path: "api", summary: "Serves" }] }))],
      "Study the module": [say("It serves orders.")],
    }),
  });
  await pane.enter("/research");
  expect(await pane.shows("It serves orders.")).toContain("Research: 1 module studied, 0 unchanged");
});
