import { onTestFinished } from "vitest";
import { type Agent, type AgentSetup, startAgent } from "../agent.ts";
import { type ModelServer, type Reply, type SeenRequest, startModelServer } from "../model-server/server.ts";
import type { FileTree } from "../project.ts";
import { call, say } from "../script.ts";

const FILE_COUNT = 50;

/** Files of about `bytes` each, told apart by a first line such as `secret-7-end`. */
export function numberedFiles(bytes: number): FileTree {
  const filler = "export const value = (input) => input * 2 + 1;\n".repeat(bytes / 47);
  return Object.fromEntries(Array.from({ length: FILE_COUNT }, (_, n) => [`f${n}.js`, `secret-${n}-end\n${filler}`]));
}

export function reads(count: number, from = 0): Reply[] {
  return Array.from({ length: count }, (_, n) => ({
    ...call("read", { path: `f${(from + n) % FILE_COUNT}.js` }),
    reasoning: `Thought ${from + n}.`,
  }));
}

export const isSummaryRequest = ({ tools }: SeenRequest): boolean => tools.length === 0;

export interface LongTask extends AgentSetup {
  replies: Reply[];
  /** What Tiller is told, and what the server enforces. */
  context: number;
  window?: number;
  summary?: Reply;
  provider?: string;
}

/** An agent whose server enforces a window, and answers requests for a summary apart from its script. */
export async function startLongTask(task: LongTask): Promise<Agent & { server: ModelServer; last(): SeenRequest }> {
  const { context, window = context, summary = say("Some work was done."), provider = "openai-compatible" } = task;
  const replies = [...task.replies];
  const script = (request: SeenRequest): Reply =>
    isSummaryRequest(request) ? summary : (replies.shift() ?? say("Done."));
  const server = await startModelServer(script, { window });
  onTestFinished(() => server.close());
  const env = { TILLER_PROVIDER: provider, TILLER_BASE_URL: `${server.url}/v1`, TILLER_CONTEXT: String(context) };
  const agent = await startAgent({ files: numberedFiles(3000), ...task, env });
  return { ...agent, server, last: () => server.requests.at(-1) as SeenRequest };
}
