import { appendFileSync, readdirSync } from "node:fs";
import type { ReviewedChange } from "@tiller/runtime/protocol/changes";
import type { CommandReply, RequestReply } from "@tiller/runtime/protocol/commands";
import { expect } from "vitest";
import { type CliRun, eventsOf } from "../cli.ts";
import { call, say } from "../script.ts";
import type { Bounds } from "./fault.ts";
import { bash, isFromSubAgent, RESHAPE, type Stage } from "./stage.ts";

interface Trial {
  /** The command that the fault strikes. */
  args: string[];
  /** Whether the disk shows that the run died after the phase began and before it ended. */
  diedInside(): boolean;
  /** Carries on as a user would, and checks that nothing is lost. */
  verify(run: CliRun): Promise<void>;
}

export interface Phase extends Bounds {
  prepare(stage: Stage): Promise<Trial>;
}

const count = (text: string, part: string): number => text.split(part).length - 1;
const REWRITE = '"type":"rewrite"';
const IN_TURN: Bounds = { from: '"type":"turn_started"', until: '"type":"result"' };
const writerLock = (stage: Stage): string => `sessions/${stage.session}/writer`;

function turnIsOpen(stage: Stage): boolean {
  const log = stage.stored("events.jsonl");
  return count(log, '"type":"turn_started"') > count(log, '"type":"result"');
}

async function expectRestores(stage: Stage, tree: Record<string, string>): Promise<void> {
  await stage.tiller("restore", "1", "--files", "--yes", "--session", stage.session);
  expect(stage.tree()).toEqual(tree);
}

const turn: Phase = {
  ...IN_TURN,
  async prepare(stage) {
    const before = stage.tree();
    await stage.turn("First.");
    stage.replies.push(
      call("read", { path: "a" }),
      call("edit", { path: "a", edits: [{ old: "1", new: "one" }] }),
      call("write", { path: "made/here/file", content: "written\n" }),
      bash(RESHAPE),
      bash("echo 3 >> a"),
    );
    return {
      args: [...stage.task, "-c", "Change things."],
      diedInside: () => turnIsOpen(stage),
      async verify(run) {
        const request = await stage.turn("Go on.");
        const shown = eventsOf(run);
        for (const event of shown) {
          if (event.type === "user_message") expect(request).toContain(event.text);
          if (event.type === "tool_finished") expect(request).toContain(JSON.stringify(event.text));
          if (event.type === "tool_started") expect(request).toContain(event.callId);
        }
        if (stage.project.exists("runs")) expect(count(stage.project.read("runs"), "ran")).toBeLessThan(2);
        const { total } = await stage.json<RequestReply<"usage">>("usage");
        expect(total.requests).toBeGreaterThanOrEqual(
          2 + shown.filter(({ type }) => type === "request_finished").length,
        );
        expect(total.requests).toBeLessThanOrEqual(stage.requests.length);
        stage.expectLogged(run);
        await expectRestores(stage, before);
      },
    };
  },
};

function reversal(verb: "undo" | "redo"): Phase {
  return {
    from: REWRITE,
    until: "^unlinkSync \\S+/writer/",
    async prepare(stage) {
      const original = stage.tree();
      await stage.turn("Change things.", bash(RESHAPE));
      const changed = stage.tree();
      if (verb === "redo") await stage.tiller("undo", "--yes");
      const [states, goal] = [{ pending: changed, undone: original }, verb === "undo" ? "undone" : "pending"] as const;
      const named = ["--session", stage.session];
      return {
        args: [verb, "--yes"],
        diedInside: () =>
          stage.claimed(writerLock(stage)) &&
          count(stage.stored("changes.v1.jsonl"), REWRITE) === (verb === "undo" ? 1 : 2),
        async verify(run) {
          await stage.startAfresh();
          const found = stage.tree();
          const listed = new Set((await stage.json<ReviewedChange[]>("changes", ...named)).map(({ state }) => state));
          const state = listed.has("undone") ? "undone" : "pending";
          expect([...listed]).toEqual([run.code === 0 ? goal : state]);
          expect(found).toEqual(states[state]);
          await stage.tiller(verb, "--yes", ...named);
          expect(stage.tree()).toEqual(states[goal]);
        },
      };
    },
  };
}

/** Between the records of the files and of the conversation, a fault must not leave one restored without the other. */
const restore: Phase = {
  from: '"type":"changes_reversed"',
  until: '"type":"settled"',
  async prepare(stage) {
    await stage.turn("First.");
    const original = stage.tree();
    await stage.turn("Change things.", bash(RESHAPE));
    const changed = stage.tree();
    return {
      args: ["restore", "2", "--yes"],
      diedInside: () => stage.claimed(writerLock(stage)) && stage.stored("changes.v1.jsonl").includes(REWRITE),
      async verify(run) {
        const remembers = (await stage.turn("Go on.")).includes("Change things.");
        expect(stage.tree()).toEqual(remembers ? changed : original);
        if (run.code === 0) expect(remembers).toBe(false);
      },
    };
  },
};

const compaction: Phase = {
  ...IN_TURN,
  async prepare(stage) {
    const before = stage.tree();
    await stage.turn("Never touch the vendor folder.", bash(RESHAPE), say("The first reply."));
    await stage.turn("/compact", say("The first summary."));
    await stage.turn("Now look again.", { ...call("read", { path: "a" }), text: "An aside." }, bash("ls"), bash("pwd"));
    stage.replies.push(say("The second summary."));
    return {
      args: [...stage.task, "-c", "/compact"],
      diedInside: () => turnIsOpen(stage),
      async verify(run) {
        const request = await stage.turn("Go on.");
        expect(request).toMatch(/Never touch the vendor folder.*Now look again.*Go on/);
        const compacted = request.includes("The second summary.");
        expect(request.includes("The first summary.")).toBe(!compacted);
        if (!compacted) expect(request).toContain("An aside.");
        if (eventsOf(run).some(({ type }) => type === "history_compacted")) expect(compacted).toBe(true);
        stage.expectLogged(run);
        await expectRestores(stage, before);
      },
    };
  },
};

const LEDGER_ROWS = 1500;

const ledger: Phase = {
  from: "^appendFileSync \\S+/locks/usage/",
  until: "^unlinkSync \\S+/locks/usage/",
  async prepare(stage) {
    const home = stage.project.tillerHome;
    const who = { session: "s", project: "/p", provider: "p", model: "m", role: "main", outcome: "ok" };
    const spent = { inputTokens: 7, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 1, cost: 1, currency: "USD" };
    const line = `${JSON.stringify({ v: 1, at: 1, ...who, ...spent, latencyMs: 1 })}\n`;
    const addRows = (): void => appendFileSync(`${home}/usage.jsonl`, line.repeat(LEDGER_ROWS));
    const totals = (rows: number): object => ({ total: { requests: rows, inputTokens: 7 * rows }, unreadable: 0 });
    addRows();
    await stage.tiller("usage");
    addRows();
    return {
      args: ["usage", "--json"],
      diedInside: () => stage.claimed("locks/usage"),
      async verify(run) {
        if (run.code !== null) expect(JSON.parse(run.stdout)).toMatchObject(totals(2 * LEDGER_ROWS));
        addRows();
        expect(await stage.json("usage")).toMatchObject(totals(3 * LEDGER_ROWS));
        expect(readdirSync(home).filter((name) => /draft|\.tmp$/.test(name))).toEqual([]);
      },
    };
  },
};

/** A coder makes every kind of change in its copy. Only what it was seen to finish has to survive. */
function delegation(bounds: Bounds, diedInside: (stage: Stage) => boolean): Phase {
  return {
    ...bounds,
    async prepare(stage) {
      const before = stage.tree();
      await stage.turn("First.");
      stage.replies.push(call("agent", { task: "Reshape it." }));
      stage.subAgentReplies.push(bash(RESHAPE));
      return {
        args: [...stage.task, "-c", "Delegate."],
        diedInside: () => turnIsOpen(stage) && diedInside(stage),
        async verify(run) {
          const finished = stage.requests.some(
            (request) => isFromSubAgent(request) && request.results.some(({ text }) => !text.includes("ENOSPC")),
          );
          if (bounds.from === REWRITE) expect(finished).toBe(true);
          const named = ["--session", stage.session];
          await stage.startAfresh();
          const found = stage.tree();
          const { agents } = await stage.json<CommandReply<"agents">>("agents", ...named);
          const { merged = [], waiting = [] } = agents[0]?.work ?? {};
          if (merged.length === 0) expect(found).toEqual(before);
          else expect([waiting, found]).toEqual([[], stage.tree()]);
          if (waiting.length > 0) await stage.tiller("agents", "a1", "--merge", ...named);
          if (finished) expectReshaped(stage);
          await stage.turn("Go on.");
          stage.expectLogged(run);
          await expectRestores(stage, before);
        },
      };
    },
  };
}

function expectReshaped({ project }: Stage): void {
  const texts = ["runs", "turns", "new/deep/n", "renamed", "nested/n"].map(project.read);
  expect(texts).toEqual(["ran\n", "1\n2\n", "n\n", "moved\n", "n\nmore\n"]);
  expect(["d/b", "moved"].filter(project.exists)).toEqual([]);
}

export const PHASES: Record<string, Phase> = {
  "a turn": turn,
  "an undo": reversal("undo"),
  "a redo": reversal("redo"),
  "a compaction": compaction,
  "a ledger fold": ledger,
  "a sub-agent's work": delegation({ from: '"state":"running"', until: REWRITE }, (stage) =>
    stage.stored("events.jsonl").includes('"state":"running"'),
  ),
  "a sub-agent's merge": delegation(
    { from: REWRITE, until: '"type":"tool_finished"' },
    (stage) =>
      stage.stored("changes.v1.jsonl").includes(REWRITE) && !stage.stored("events.jsonl").includes("tool_finished"),
  ),
  "a restore": restore,
};
