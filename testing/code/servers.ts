import { mkdirSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Agent, type AgentSetup, startAgent } from "../agent.ts";
import { makeProject, type Project } from "../project.ts";
import { call } from "../script.ts";

const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));
const STUB = fileURLToPath(new URL("stub-server.mjs", import.meta.url));

/** Long enough for a real server on a loaded machine. */
export const PATIENT = "[lsp]\nwait_ms = 60000\ntimeout = 60\n";

export function use(name: string, input: Record<string, unknown>): ReturnType<typeof call> {
  return call("use_tool", { name, input });
}

export function edit(path: string, old: string, replacement: string): ReturnType<typeof call> {
  return call("edit", { path, edits: [{ old, new: replacement }] });
}

/** An agent with the real servers on its PATH, and TypeScript 5 in its project. The sandbox is off unless set. */
export function startWithServers(setup: AgentSetup): Promise<Agent> {
  const project = setup.project ?? makeProject({ ".gitignore": "node_modules\n", ...setup.files });
  mkdirSync(`${project.root}/node_modules`, { recursive: true });
  symlinkSync(`${MODULES}/typescript-5`, `${project.root}/node_modules/typescript`);
  const env = { PATH: `${MODULES}/.bin:${project.env.PATH}` };
  return startAgent({ config: PATIENT, ...setup, project, env, options: { sandbox: false, ...setup.options } });
}

/** Config that makes the stub the server of `.txt` files. */
export function stubConfig(project: Project, manner: string): string {
  return `[lsp.servers.stub]\ncommand = "node ${STUB} ${manner} ${project.root}/stubs"\nextensions = ["txt"]\n`;
}

export function stubIds(project: Project): number[] {
  return project.exists("stubs") ? project.read("stubs").split("\n").filter(Boolean).map(Number) : [];
}
