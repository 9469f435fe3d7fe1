import type { Client } from "@tiller/runtime/protocol/client";
import { createRuntime } from "@tiller/runtime/runtime";
import { hostFor } from "../agent.ts";
import type { Project } from "../project.ts";

/** Each client has a host of its own, and so shares with the others only what is on disk. */
export function clientFor(project: Project): Client {
  return createRuntime({ host: hostFor(project), home: project.tillerHome });
}

export async function pathsFor(client: Client, project: Project, text: string, folder?: string): Promise<string[]> {
  const { results } = await client.request({ type: "code_search", cwd: project.root, text, folder, limit: 100 });
  return results.map(({ path }) => path);
}
