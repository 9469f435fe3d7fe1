import { loadConfig } from "../config/load.ts";
import { hiddenUnder } from "../policy/hidden.ts";
import { buildScope } from "../policy/scope.ts";
import { redactShapes } from "../policy/secret-shapes.ts";
import type { CodeTarget, indexCommands } from "../protocol/code.ts";
import type { Handlers } from "../protocol/command.ts";
import type { SessionRegistry } from "../session/registry.ts";
import { existingFolder, findRoot, workspaceAt } from "../session/workspace.ts";
import { askIndex, type Reader } from "./ask.ts";
import { indexProgress } from "./index/open.ts";
import type { QueryScope } from "./queries/scope.ts";

async function configuredReader(sessions: SessionRegistry, folder: string): Promise<Reader> {
  const { host, home } = sessions;
  const cwd = await existingFolder(host, folder, "/");
  const workspace = workspaceAt(await findRoot(host, cwd), cwd);
  const { config } = await loadConfig(sessions, workspace.root, {});
  const scope = await buildScope({ host, home, workspace }, [], config.permissions);
  return {
    host,
    home,
    workspace,
    hidden: hiddenUnder(scope),
    redact: redactShapes,
    signal: new AbortController().signal,
  };
}

async function answer<T>(
  sessions: SessionRegistry,
  { cwd, session, folder }: CodeTarget,
  query: (scope: QueryScope) => Promise<T>,
): Promise<T> {
  if (!session) return askIndex(await configuredReader(sessions, cwd), folder, query);
  const { readerOf } = await import("./session-reader.ts");
  return sessions.read(session, async (live) => askIndex(await readerOf(live), folder, query));
}

export const indexHandlers: Handlers<typeof indexCommands, SessionRegistry> = {
  code_search: async (input, sessions) =>
    answer(sessions, input, (await import("./queries/search.ts")).searchFor(input.text, input.limit)),
  code_map: (input, sessions) =>
    answer(sessions, input, async (scope) => (await import("./queries/map.ts")).mapCode(scope, input.tokens)),
  code_related: async (input, sessions) =>
    answer(sessions, input, (await import("./queries/related.ts")).relatedTo(input.symbol, input.limit)),
  index_progress: async ({ cwd }, { host }) => indexProgress({ host, root: await findRoot(host, cwd) }),
};
