import type { Agent } from "../agent.ts";
import type { Reply, Script, SeenRequest } from "../model-server/script.ts";

type Step = Reply | ((request: SeenRequest) => Reply | Promise<Reply>);

/** Scripts the main agent under `main`, and each sub-agent under words from its task. Past its steps, each says "Done." */
export function team(parts: Record<string, Step[]>): Script {
  const taken = new Map<string, number>();
  return (request) => {
    const isChild = request.system.includes("sub-agent of Tiller");
    const name = isChild
      ? Object.keys(parts).find((words) => words !== "main" && request.prompts.join().includes(words))
      : "main";
    const index = taken.get(name ?? "") ?? 0;
    taken.set(name ?? "", index + 1);
    const step = parts[name ?? ""]?.[index] ?? { text: "Done." };
    return typeof step === "function" ? step(request) : step;
  };
}

export function delegate(...assignments: Record<string, unknown>[]): Reply {
  return { calls: assignments.map((args) => ({ name: "agent", args })) };
}

export function replace(path: string, old: string, now: string): Reply {
  return {
    calls: [
      { name: "read", args: { path } },
      { name: "edit", args: { path, edits: [{ old, new: now }] } },
    ],
  };
}

/** Holds every reply back until this many requests are open at once. */
export function meeting(size: number): (reply: Reply) => Step {
  const waiting: (() => void)[] = [];
  return (reply) => async () => {
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) >= size) for (const release of waiting) release();
    });
    return reply;
  };
}

/** What the main agent's calls returned, in the order that it made them. */
export function reports({ model }: Pick<Agent, "model">): string[] {
  return model.requests.findLast(({ tools }) => tools.includes("agent"))?.results.map(({ text }) => text) ?? [];
}
