import type { LoadedConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { SYSTEM_PROMPT } from "../context/system-prompt.ts";
import { redactorFor } from "../policy/redact.ts";
import { turnEnding } from "../protocol/ending.ts";
import type { Fact, Result, SessionEvent } from "../protocol/events.ts";
import type { RunOptions } from "../protocol/options.ts";
import { LiveSession } from "../session/live.ts";
import { LOG_VERSION } from "../session/locations.ts";
import type { Origin, Session, Workspace } from "../session/session.ts";
import { LogWriter } from "../session/writer.ts";
import { randomId } from "../support/ids.ts";
import { toolsFor } from "../tools/sources.ts";
import { MAIN_ROLE } from "./conversation.ts";
import type { Turn } from "./loop.ts";
import { configuredModel } from "./sample.ts";
import { beginTask, requireModel } from "./task.ts";
import { turnsOf } from "./turns.ts";

export interface ChildTask {
  /** Names its requests in the ledger, and picks its model from `[roles]`. */
  role: keyof Config["roles"];
  /** Its folder among the parent's children; random by default. */
  id?: string;
  /** Replaces `role` in the ledger. */
  name?: string;
  /** Replaces the role's model. */
  model?: string | undefined;
  /** Tiller's own by default. */
  system?: string;
  prompt: string;
  /** Every tool by default. Policy refuses the others. */
  tools?: readonly string[];
  mcpServers?: readonly string[] | undefined;
  readOnly?: boolean;
  /** A copy to work in, in place of the parent's workspace. */
  workspace?: Workspace | undefined;
  /** Its answer must fit this JSON Schema, and arrives as the result's `output`. */
  outputSchema?: RunOptions["outputSchema"];
  /** Hears a line for each call that it makes. */
  progress?(line: string): void;
  /** Sees each fact once it is in the child's log. */
  watch?(fact: Fact): Promise<void>;
  /** Takes charge of its turn. Each call of `work` runs the loop until the model stops. */
  drive?: ((turn: Turn, work: () => Promise<void>) => Promise<void>) | undefined;
}

/** What the user must see or answer, and what outlasts the child. */
const PASSED_UP = new Set<Fact["type"]>([
  "approval_resolved",
  "rules_remembered",
  "question_asked",
  "question_answered",
]);

/** Keeps its own log inside its parent's folder, and follows its parent's settings as they change. */
class ChildSession extends LiveSession {
  readonly origin: Origin;
  readonly #task: ChildTask;
  #derived: { from: [LoadedConfig, Workspace]; loaded: LoadedConfig; workspace: Workspace } | undefined;

  constructor(parent: Session, task: ChildTask, deliver: (event: SessionEvent) => void) {
    const id = `${parent.id}/children/${task.id ?? randomId(4)}`;
    super({ installation: parent, id, events: [], writer: new LogWriter(parent, id), deliver });
    this.origin = { parent, role: task.name ?? task.role, tools: task.tools, mcpServers: task.mcpServers };
    this.#task = task;
  }

  override get options(): RunOptions {
    return { outputSchema: this.#task.outputSchema };
  }

  override get loaded(): LoadedConfig {
    return this.#inherited.loaded;
  }

  override get config(): Config {
    return this.loaded.config;
  }

  override get workspace(): Workspace {
    return this.#inherited.workspace;
  }

  get #inherited(): { loaded: LoadedConfig; workspace: Workspace } {
    const { loaded, workspace, config } = this.origin.parent;
    if (this.#derived?.from[0] === loaded && this.#derived.from[1] === workspace) return this.#derived;
    const { readOnly } = this.#task;
    // Its role picks its model, so there is nothing to route.
    const model = config.model === "auto" ? undefined : config.model;
    const mode = readOnly && config.mode !== "research" ? "plan" : config.mode;
    this.#derived = {
      from: [loaded, workspace],
      loaded: { ...loaded, warnings: [], config: { ...config, model, mode, verify: [], worker_first: undefined } },
      workspace: this.#task.workspace ?? workspace,
    };
    return this.#derived;
  }

  override async record(fact: Fact): Promise<void> {
    const { parent, role } = this.origin;
    await super.record(fact);
    await this.#task.watch?.(fact);
    if (fact.type === "approval_requested") {
      const asker = [role, this.#task.id].filter(Boolean).join(" ");
      const place = this.workspace.copy ? ", in its own copy of the project" : "";
      await parent.record({ ...fact, reasons: [`Asked by ${asker}${place}.`, ...fact.reasons] });
    } else if (PASSED_UP.has(fact.type)) await parent.record(fact);
    if (fact.type !== "request_finished") return;
    const { request } = fact;
    await parent.record({ ...fact, request: request.role === MAIN_ROLE ? { ...request, role } : request });
  }
}

/**
 * Runs the loop with a fresh context, during a turn of `parent`. Rejects when the signal aborts;
 * any other ending, a limit included, is in the result.
 */
export async function runChild(
  parent: Session,
  task: ChildTask,
  signal: AbortSignal,
): Promise<{ text: string; result: Result }> {
  const ending = turnEnding();
  const child = new ChildSession(parent, task, (event) => {
    if (event.type === "tool_started") task.progress?.(`${event.tool} ${event.title}\n`);
    if (event.type === "retrying") task.progress?.(`${event.reason} Retry ${event.attempt}.\n`);
    ending.hear(event);
  });
  const turns = turnsOf(child);
  const interrupt = (): void => void turns.interrupt();
  try {
    const { name: model } = await configuredModel(child, { role: task.role, name: task.model });
    const { cwd, root } = child.workspace;
    const tools = await toolsFor(child, task.tools);
    const text = (await redactorFor(parent)).redact(task.prompt);
    await child.record({ type: "session_started", version: LOG_VERSION, cwd, root });
    // As a route and not as `config.model`, which would hand the main provider's URL and key to this model's provider.
    await child.record({ type: "model_routed", model, cause: "ordinary", reason: `it is the ${task.role}'s model` });
    await requireModel(child);
    await child.record({ type: "prompt_frozen", system: task.system ?? SYSTEM_PROMPT, tools });
    signal.throwIfAborted();
    signal.addEventListener("abort", interrupt);
    await turns.start(async (turn) => {
      const work = await beginTask(turn, { text });
      return () => task.drive?.(turn, work) ?? work();
    });
    const result = await ending.result().finally(() => signal.throwIfAborted());
    return { text: result.text, result };
  } finally {
    signal.removeEventListener("abort", interrupt);
    await child.close();
  }
}
