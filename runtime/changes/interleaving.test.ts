import { bash, lines, startStepped, treeOf, whileRunning } from "@tiller/testing/changes/steps";
import { call } from "@tiller/testing/script";
import fc from "fast-check";
import { expect, test } from "vitest";

const NAMES = ["a", "b", "d/c"];

const step = fc.record({
  kind: fc.constantFrom(
    "edit",
    "append",
    "remove",
    "move",
    "save",
    "save",
    "save during",
    "undo",
    "undo",
    "undo one",
    "redo",
  ),
  file: fc.constantFrom(...NAMES),
  other: fc.constantFrom(...NAMES),
  at: fc.nat(20),
});

async function play(steps) {
  const agent = await startStepped({ files: Object.fromEntries(NAMES.map((name) => [name, lines(4)])) });
  const { project } = agent;
  const read = (file) => (project.exists(file) ? project.read(file) : "");
  const insert = (file, at, line) =>
    read(file)
      .split("\n")
      .toSpliced(at % read(file).split("\n").length, 0, line)
      .join("\n");
  const usersLines = () =>
    Object.values(treeOf(project.root))
      .join("\n")
      .match(/<user \d+>/g) ?? [];
  /** Lines that were on disk when an agent's step removed them, and so are that step's to bring back. */
  const removedByAgent = new Set<string>();

  /** Unasked, a reversal keeps every line of the user's. Confirmed, it may take some, and redo returns them. */
  async function reverse(command) {
    const [before, tree] = [usersLines(), treeOf(project.root)];
    const { outcome } = await agent.send(command);
    if (outcome !== "applied") expect(treeOf(project.root)).toEqual(tree);
    const allowed = command.type === "redo" ? removedByAgent : new Set();
    expect(before.filter((line) => !usersLines().includes(line) && !allowed.has(line))).toEqual([]);
    if (outcome !== "needs_confirmation") return;
    await agent.send({ ...command, confirm: true });
    expect(await agent.send({ type: "redo" })).toMatchObject({ outcome: "applied" });
    expect(treeOf(project.root)).toEqual(tree);
    // A loaded machine makes any command long enough to ask about, and the run must still reach undone states.
    await agent.send({ ...command, confirm: true });
    if (before.some((line) => !usersLines().includes(line))) await agent.send({ type: "redo" });
  }

  for (const [index, { kind, file, other, at }] of steps.entries()) {
    const save = (name) => project.write({ [name]: insert(name, at, `<user ${index}>`) });
    const append = `mkdir -p d; echo 'agent ${index}' >> ${file}`;
    const { changes } = await agent.send({ type: "changes" });
    if (kind === "save") save(file);
    if (kind === "edit") {
      await agent.steps([
        call("read", { path: file }),
        call("write", { path: file, content: insert(file, at, `agent ${index}`) }),
      ]);
    }
    if (kind === "append") await agent.steps([bash(append)]);
    if (kind === "remove") {
      for (const line of read(file).match(/<user \d+>/g) ?? []) removedByAgent.add(line);
      await agent.steps([bash(`rm -f ${file}`)]);
    }
    if (kind === "move" && !project.exists(other)) await agent.steps([bash(`mkdir -p d; mv ${file} ${other}`)]);
    if (kind === "save during") await whileRunning(agent, append, () => save(other));
    if (kind === "undo" || kind === "redo") await reverse({ type: kind });
    if (kind === "undo one" && changes.length > 0) await reverse({ type: "undo", id: changes[at % changes.length].id });
  }
  await agent.client.close();
}

// A test for each, since together they outlast the time limit on a busy machine.
test.each(fc.sample(fc.record({ steps: fc.array(step, { minLength: 14, maxLength: 20 }) }), { seed: 3, numRuns: 8 }))(
  "no mix of edits, commands, saves, undo and redo loses a line that the user wrote (%#)",
  ({ steps }) => play(steps),
  180_000,
);
