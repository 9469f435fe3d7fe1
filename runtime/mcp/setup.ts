import { flatten, userConfigPath, valueAt } from "../config/layers.ts";
import { type LoadedConfig, loadConfig } from "../config/load.ts";
import { editUserConfig } from "../config/save.ts";
import { redactShapes } from "../policy/secret-shapes.ts";
import type { Host } from "../ports/host.ts";
import type { Handlers } from "../protocol/command.ts";
import type { mcpSetupCommands } from "../protocol/mcp.ts";
import type { Installation } from "../session/session.ts";
import { withTrustedPath } from "../session/trusted-path.ts";
import { existingFolder, findRoot, workspaceAt } from "../session/workspace.ts";
import { TillerError } from "../support/errors.ts";
import { isTable, ownEntry } from "../support/json.ts";
import { addressOf, expanded, type Site } from "./launch.ts";
import { beginLogin, type PendingLogin, storedLogin } from "./oauth.ts";
import { serverName } from "./plain.ts";
import { Server } from "./server.ts";
import { noSuchServer, serverWarnings } from "./servers.ts";
import type { ServerEntry } from "./settings.ts";
import { probe, serverStatus } from "./status.ts";

/** By their `state`, which is random. */
const pendingLogins = new Map<string, PendingLogin>();

interface Project {
  site: Site;
  loaded: LoadedConfig;
  redact(text: string): string;
}

async function openProject({ host, home }: Installation, cwd: string): Promise<Project> {
  const root = await findRoot(host, await existingFolder(host, cwd, home));
  const secrets = new Set<string>();
  const loaded = await loadConfig({ host, home }, root, {});
  const trustedHost = (): Promise<Host> => withTrustedPath(host, loaded.config, workspaceAt(root));
  return {
    site: { host, home, root, trustedHost, onSecret: (_, value) => secrets.add(value) },
    loaded,
    redact: (text) => redactShapes([...secrets].reduce((rest, secret) => rest.replaceAll(secret, "(hidden)"), text)),
  };
}

function entryOf({ loaded }: Project, name: string): ServerEntry {
  const { mcp } = loaded.config;
  const entry = ownEntry(mcp, name);
  if (entry) return entry;
  throw loaded.problem ?? noSuchServer(name, Object.keys(mcp), loaded);
}

function remoteEntry(project: Project, name: string): ServerEntry {
  const { url, type, client_id, client_secret, callback_port } = entryOf(project, name);
  if (url) return expanded(project.site, { url, type, client_id, client_secret, callback_port });
  throw new TillerError("usage", `${name} is a local program, which has no login. Give it a key in its env.`);
}

export const mcpSetupHandlers: Handlers<typeof mcpSetupCommands, Installation> = {
  async mcp_list({ cwd }, installation) {
    const { site, loaded, redact } = await openProject(installation, cwd);
    const servers = Object.entries(loaded.config.mcp).map(async ([name, entry]) => {
      const server = new Server(site, name, entry);
      try {
        await probe(server);
        return await serverStatus(server, loaded, redact);
      } finally {
        await server.close();
      }
    });
    const warnings = [...(loaded.problem ? [loaded.problem.message] : []), ...serverWarnings(loaded)];
    return { servers: await Promise.all(servers), warnings };
  },
  async mcp_add({ name, entry }, installation) {
    if (!name || name !== serverName(name)) {
      throw new TillerError("usage", "A server's name may hold letters, digits, hyphens and single inner underscores.");
    }
    await editUserConfig(installation, (values) => {
      if (valueAt(values, ["mcp", name]) !== undefined) {
        throw new TillerError("conflict", `There is already a server ${name}. First run: tiller mcp remove ${name}`);
      }
      // Each edit must leave a valid entry, so what it reaches comes first.
      const ordered = { command: entry.command, url: entry.url, ...entry };
      return flatten(ordered, "", ["mcp", name]).filter(({ value }) => value !== undefined && !isTable(value));
    });
    return {};
  },
  async mcp_remove({ cwd, name }, installation) {
    const project = await openProject(installation, cwd);
    const path = ["mcp", name];
    let url: unknown;
    await editUserConfig(installation, (values) => {
      url = valueAt(values, [...path, "url"]);
      if (valueAt(values, path) !== undefined) return [{ path }];
      entryOf(project, name);
      const source = project.loaded.settings.find(
        (setting) => setting.path[0] === "mcp" && setting.path[1] === name,
      )?.source;
      throw new TillerError(
        "usage",
        `${name} is not in ${userConfigPath(installation.home)}. Remove it from ${source}.`,
      );
    });
    if (typeof url === "string" && URL.canParse(url)) await storedLogin(installation, new URL(url)).remove();
    return {};
  },
  mcp_login_port: async ({ cwd, name }, installation) => ({
    port: remoteEntry(await openProject(installation, cwd), name).callback_port ?? 0,
  }),
  async mcp_login({ cwd, name, redirectUrl }, installation) {
    const project = await openProject(installation, cwd);
    const pending = await beginLogin(project.site, remoteEntry(project, name), redirectUrl);
    pendingLogins.set(pending.state, pending);
    return { url: pending.url, state: pending.state };
  },
  async mcp_finish_login({ query }) {
    const answer = new URLSearchParams(query);
    const pending = pendingLogins.get(answer.get("state") ?? "");
    if (!pending) throw new TillerError("usage", "That answer belongs to no login under way. Log in again.");
    pendingLogins.delete(pending.state);
    await pending.finish(answer);
    return {};
  },
  async mcp_logout({ cwd, name }, installation) {
    const entry = remoteEntry(await openProject(installation, cwd), name);
    await storedLogin(installation, addressOf(entry)).remove();
    return {};
  },
};
