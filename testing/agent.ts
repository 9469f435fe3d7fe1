import { fileURLToPath } from "node:url";
import { createNodeHost } from "@tiller/adapters/node/host";
import type { Host } from "@tiller/runtime/ports/host";
import type { Client } from "@tiller/runtime/protocol/client";
import type { Command, CommandReply, CommandType } from "@tiller/runtime/protocol/commands";
import type { EventOf, Result, SessionEvent } from "@tiller/runtime/protocol/events";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { createRuntime } from "@tiller/runtime/runtime";
import { onTestFinished } from "vitest";
import type { ModelServer, Script } from "./model-server/server.ts";
import { type FileTree, makeProject, type Project } from "./project.ts";
import { serveScript } from "./script.ts";

export interface AgentSetup {
  script?: Script;
  project?: Project;
  files?: FileTree;
  git?: boolean;
  /** The tier is `yolo` unless these say otherwise. */
  options?: RunOptions;
  /** The user's config.toml. */
  config?: string;
  env?: Record<string, string>;
  cwd?: string;
  resume?: string;
  /** Another copy of the runtime to run. */
  createRuntime?: typeof createRuntime;
}

/** The real runtime in this process; only the model is scripted. */
export interface Agent {
  id: string;
  project: Project;
  host: Host;
  client: Client;
  model: ModelServer;
  events: SessionEvent[];
  send<Type extends CommandType>(command: { type: Type } & Command<Type>): Promise<CommandReply<Type>>;
  /** Runs a turn to its result. Nobody answers approvals unless `attended`. */
  run(prompt?: string, options?: { attended: boolean }): Promise<Result>;
  /** The first event of this type that `next` has not returned yet. */
  next<Type extends SessionEvent["type"]>(type: Type): Promise<EventOf<Type>>;
  all<Type extends SessionEvent["type"]>(type: Type): EventOf<Type>[];
}

export function hostFor(project: Project, env: Record<string, string> = {}): Host {
  const assetDirectory = fileURLToPath(new URL("../dist/assets", import.meta.url));
  return createNodeHost({ assetDirectory, env: { ...project.env, ...env } });
}

export async function startAgent(setup: AgentSetup = {}): Promise<Agent> {
  const project = setup.project ?? makeProject(setup.files, { git: setup.git });
  if (setup.config) project.write({ [`${project.tillerHome}/config.toml`]: setup.config });
  const model = await serveScript(setup.script ?? []);
  const host = hostFor(project, { ...model.env, ...setup.env });
  const client = (setup.createRuntime ?? createRuntime)({ host, home: project.tillerHome });
  onTestFinished(() => client.close());

  const options: RunOptions = { permissionMode: "yolo", ...setup.options };
  const { id, after } = setup.resume
    ? await client.request({ type: "resume_session", id: setup.resume, ...options })
    : { ...(await client.request({ type: "create_session", cwd: setup.cwd ?? project.root, ...options })), after: 0 };
  const events: SessionEvent[] = [];
  const waiters: (() => void)[] = [];
  const onEvent = (event: SessionEvent): void => {
    events.push(event);
    for (const wake of waiters.splice(0)) wake();
  };
  await client.subscribe(id, { after, onEvent });

  const all: Agent["all"] = (type) => events.filter((event): event is EventOf<typeof type> => event.type === type);
  async function find<T>(look: () => T | undefined): Promise<T> {
    for (;;) {
      const found = look();
      if (found) return found;
      await new Promise<void>((resolve) => waiters.push(resolve));
    }
  }
  const taken = new Map<string, number>();
  return {
    id,
    project,
    host,
    client,
    model,
    events,
    all,
    send: (command) => client.send(id, command),
    next(type) {
      const index = taken.get(type) ?? 0;
      taken.set(type, index + 1);
      return find(() => all(type)[index]);
    },
    async run(prompt = "Do the task.", { attended } = { attended: false }) {
      const { turn } = await client.send(id, { type: "prompt", prompt, answerWithinMs: attended ? undefined : 0 });
      return find(() => all("result").find((result) => result.turn === turn));
    },
  };
}

/** What each finished call told the model. */
export function toolResults(agent: Agent): string[] {
  return agent.all("tool_finished").map(({ text }) => text);
}
