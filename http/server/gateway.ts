import type { CommandSpec } from "@tiller/runtime/protocol/command";
import { type Command, commands, type Request, type RequestReply, requests } from "@tiller/runtime/protocol/commands";
import type { SessionSummary } from "@tiller/runtime/protocol/sessions";
import { Guard, type Input, ruleOf } from "./guard.ts";
import { Roots } from "./roots.ts";
import { Sessions } from "./sessions.ts";
import type { ServerContext } from "./settings.ts";
import { Terminals } from "./terminals.ts";

/** The runtime as a remote client may use it. Inputs have passed their schemas. */
export class Gateway {
  readonly context: ServerContext;
  readonly sessions: Sessions;
  readonly guard: Guard;
  readonly roots: Roots;
  readonly terminals: Terminals;

  constructor(context: ServerContext) {
    this.context = context;
    this.terminals = new Terminals(context);
    this.roots = new Roots(context);
    this.sessions = new Sessions(context, this.roots);
    this.guard = new Guard(context, this.roots, this.sessions);
  }

  /** The command itself, unless its prompt is a slash command that stands for another. */
  async interpret<Asked extends Command>(id: string, asked: Asked): Promise<Asked | Command<"compact">> {
    if ((asked.type !== "prompt" && asked.type !== "steer") || !asked.prompt.startsWith("/")) return asked;
    const { commandInPrompt } = await import("@tiller/runtime/presentation/slash/in-prompt");
    const notHere = "not as a prompt. /openapi.json lists the commands for POST /v1/sessions/:id/commands.";
    const meant = await this.sessions.use(id, () => commandInPrompt(this.context.client, id, asked.prompt, notHere));
    return meant ?? asked;
  }

  async send(name: string, asked: Command): Promise<unknown> {
    const id = await this.sessions.find(name);
    const command = await this.interpret(id, asked);
    const spec: CommandSpec = commands[command.type];
    const rule = ruleOf(spec);
    const admitted = (await this.guard.admit(command.type, rule, command, id)) as Command;
    const send = (): Promise<unknown> => this.context.client.send(id, admitted);
    if (spec.query) return send();
    return rule.turn ? this.sessions.begin(id, send) : this.sessions.use(id, send);
  }

  async request(asked: { type: Request["type"] } & Input): Promise<unknown> {
    const { client, cwd } = this.context;
    const spec: CommandSpec = requests[asked.type];
    const rule = ruleOf(spec);
    const needsFolder = spec.input.shape.cwd && !spec.input.shape.cwd.safeParse(undefined).success;
    const request = (await this.guard.admit(
      asked.type,
      rule,
      needsFolder ? { ...asked, cwd: asked.cwd ?? cwd } : asked,
    )) as Request;
    if (rule.lists === "sessions") return this.#listSessions(request);
    if (rule.lists === "usage") return this.#listUsage(request as Request<"usage">);
    switch (request.type) {
      case "create_session":
        return { id: await this.sessions.create(request) };
      case "resume_session":
        return this.sessions.use(request.id, () => client.request(request));
      case "close_session":
      case "delete_session":
        return this.sessions.release(request);
      default:
        return client.request(request);
    }
  }

  async #listSessions({ limit, ...request }: Request & { limit?: number }): Promise<unknown> {
    const reply = (await this.context.client.request(request)) as { sessions: SessionSummary[] };
    return { ...reply, sessions: (await this.roots.served(reply.sessions, ({ root }) => root)).slice(0, limit) };
  }

  async #listUsage(request: Request<"usage">): Promise<RequestReply<"usage">> {
    const { client } = this.context;
    const { rows } = await client.request({ ...request, by: "project" });
    const projects = await this.roots.served(
      rows.map(({ key }) => key),
      (root) => root,
    );
    return client.request(projects.length === rows.length ? request : { ...request, projects });
  }
}
