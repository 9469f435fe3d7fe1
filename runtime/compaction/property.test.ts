import { startLongTask } from "@tiller/testing/compaction/long-task";
import { call, say } from "@tiller/testing/script";
import fc from "fast-check";
import { expect, test } from "vitest";

const files = {
  tiny: "x",
  code: "export const value = (input) => input * 2 + 1;\n".repeat(120),
  huge: "a line of a very large file\n".repeat(5000),
  chinese: "这是一行中文，其中还有表情 😀。\n".repeat(300),
};

const reply = fc.record({
  text: fc.constantFrom("", "A remark.", "A long remark. ".repeat(300)),
  reasoning: fc.constantFrom("", "A thought. ".repeat(100)),
  paths: fc.array(fc.constantFrom(...Object.keys(files), "absent"), { minLength: 1, maxLength: 6 }),
});
const turn = fc.record({ padding: fc.constantFrom(0, 20, 1500), replies: fc.array(reply, { maxLength: 8 }) });
const provider = fc.constantFrom("openai-compatible", "openai", "anthropic");

test("whatever a task reads, every request is valid, fits the window and holds the prompt", async () => {
  const window = fc.integer({ min: 8000, max: 30_000 });
  const property = fc.asyncProperty(
    provider,
    window,
    fc.array(turn, { minLength: 2, maxLength: 4 }),
    async (provider, context, turns) => {
      let serial = 0;
      const read = (path) => call("read", { path, limit: 2000 + serial++ }).calls;
      const replies = turns.flatMap((one) => [
        ...one.replies.map(({ paths, ...rest }) => ({ ...rest, calls: paths.flatMap(read) })),
        say("Done."),
      ]);
      const agent = await startLongTask({ provider, context, files, replies });
      for (const [number, { padding }] of turns.entries()) {
        const result = await agent.run(`Task ${number}. ${"And more. ".repeat(padding)}`);
        expect(result).toMatchObject({ status: "done" });
        expect(agent.last().raw).toContain(`Task ${number}.`);
        expect(agent.last().raw).toContain("Task 0.");
      }
      expect(agent.server.requests.flatMap(({ rejected }) => rejected ?? [])).toEqual([]);
      await agent.client.close();
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 6, endOnFailure: true });
}, 120_000);
