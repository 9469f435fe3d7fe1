import { existingFolder } from "@tiller/runtime/session/workspace";
import { TillerError } from "@tiller/runtime/support/errors";
import * as z from "zod";
import { type FolderList, folderList, terminalOutput } from "../app-wire.ts";
import type { Gateway } from "./gateway.ts";
import { privilegesOf } from "./guard.ts";
import { route } from "./route.ts";

const cells = z.int().min(1).max(1000);
const nothing = { 200: z.object({}) };

async function servedFolder({ context, roots }: Gateway, path: string): Promise<string> {
  return existingFolder(context.host, await roots.folder(path, context.cwd), context.cwd);
}

/** A shell has no tier and no sandbox, so it is only for clients that are held to neither. */
function terminalFolder(gateway: Gateway, cwd: string): Promise<string> {
  const { context } = gateway;
  if (context.maxPermissionMode !== "yolo")
    throw new TillerError("forbidden", "The terminal is off, because this server has a --max-permission-mode.");
  if (!privilegesOf(context).includes("sandbox"))
    throw new TillerError("forbidden", "The terminal is off. Use `tiller web`, or add --allow-clients sandbox.");
  return servedFolder(gateway, cwd);
}

const folders = route({
  name: "folders",
  method: "get",
  path: "/v1/folders",
  summary: "The folders in a folder; the server's own by default",
  query: z.strictObject({ path: z.string().optional() }),
  replies: { 200: folderList },
  async handle({ gateway, query }): Promise<FolderList> {
    const path = await servedFolder(gateway, query.path ?? ".");
    const parent = await gateway.roots.resolve("..", path);
    const entries = (await gateway.context.host.files.list(path)) ?? [];
    const names = entries.filter(({ kind, name }) => kind === "directory" && name[0] !== ".").map(({ name }) => name);
    const canRise = parent !== path && (await gateway.roots.holds(parent));
    return { path, parent: canRise ? parent : undefined, folders: names.sort() };
  },
});

const openTerminal = route({
  name: "open_terminal",
  method: "post",
  path: "/v1/terminal",
  summary: "Start the user's shell in a folder, or resize the one that is there. Needs the privilege `sandbox`",
  body: z.strictObject({ cwd: z.string(), columns: cells, rows: cells }),
  replies: nothing,
  async handle({ gateway, body }) {
    await gateway.terminals.open(await terminalFolder(gateway, body.cwd), body);
    return {};
  },
});

const readTerminal = route({
  name: "read_terminal",
  method: "get",
  path: "/v1/terminal",
  summary: "A terminal's output past a position, waiting for some if there is none",
  query: z.strictObject({ cwd: z.string(), after: z.int().min(0) }),
  replies: { 200: terminalOutput },
  handle: async ({ gateway, query, exchange }) =>
    gateway.terminals.in(await terminalFolder(gateway, query.cwd)).read(query.after, exchange.signal),
});

const typeInTerminal = route({
  name: "type_in_terminal",
  method: "post",
  path: "/v1/terminal/input",
  summary: "Send a terminal keys",
  body: z.strictObject({ cwd: z.string(), text: z.string() }),
  replies: nothing,
  async handle({ gateway, body }) {
    await gateway.terminals.in(await terminalFolder(gateway, body.cwd)).send({ text: body.text });
    return {};
  },
});

const demo = route({
  name: "demo",
  method: "post",
  path: "/v1/demo",
  summary:
    "A session on the sample project with a scripted model, and the prompt to send it. Needs the privilege `admin`",
  replies: { 200: z.object({ id: z.string(), prompt: z.string() }) },
  async handle({ gateway }) {
    await gateway.guard.admit("demo", { needs: "admin" }, {});
    const sample = await gateway.context.prepareDemo?.();
    if (!sample) throw new TillerError("not_found", "This server has no demo.");
    const { cwd, prompt, options } = sample;
    return { id: await gateway.sessions.create({ type: "create_session", cwd, ...options }), prompt };
  },
});

export const appRoutes = [folders, demo, openTerminal, readTerminal, typeInTerminal];
