import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { netChanges } from "./net.ts";

const parse = (text) =>
  text
    .split(", ")
    .filter(Boolean)
    .map((entry) => {
      const [kind, first, second] = entry.split(" ");
      return second ? { kind, from: first, path: second } : { kind, path: first };
    });

test.each([
  ["created a, modified a", "created a"],
  ["modified a, modified b, modified a", "modified a, modified b"],
  ["created a, renamed a b, deleted b", ""],
  ["modified a, deleted a", "deleted a"],
  ["deleted a, created a", "modified a"],
  ["renamed a b, renamed b c, modified c", "renamed a c"],
  ["renamed a b, deleted b", "deleted a"],
  ["renamed a b, created a", "renamed a b, created a"],
  ["created draft, deleted a, renamed draft a", "modified a"],
])("%s comes to: %s", (changes, net) => {
  expect(netChanges(parse(changes))).toEqual(parse(net));
});

test("the list of turns leaves out scratch files, and names a turn that no prompt began", async () => {
  const script = [
    call("write", { path: "scratch", content: "x" }),
    call("bash", { command: "rm scratch; echo kept > a" }),
    say("Done."),
    say("No findings."),
  ];
  const agent = await startAgent({ files: { a: "a\n" }, git: true, script, options: { sandbox: false } });
  await agent.run("Change a");
  await agent.send({ type: "review" });
  await agent.next("result");
  await agent.next("result");
  expect((await agent.send({ type: "checkpoints" })).checkpoints).toMatchObject([
    { prompt: "Change a", files: ["a"] },
    { prompt: "/review", files: [] },
  ]);
});
