import type { Handlers } from "../protocol/command.ts";
import type { sessionCommands } from "../protocol/sessions.ts";
import { TillerError } from "../support/errors.ts";
import type { LiveSession } from "./live.ts";
import { sessionState } from "./state.ts";
import { statusOf } from "./status.ts";
import { tellModel } from "./tell.ts";
import { existingFolder, rootHolding } from "./workspace.ts";

export const sessionHandlers: Handlers<typeof sessionCommands, LiveSession> = {
  status: (_, session) => statusOf(session),
  sandbox_status: async (_, session) => (await import("../sandbox/status.ts")).sandboxStatus(session),

  async configure(options, session) {
    const before = session.workspace.linked;
    await session.configure(options);
    const added = session.workspace.linked.filter((folder) => !before.includes(folder));
    if (added.length > 0 && session.stored)
      await tellModel(session, "folders", `Also in the workspace now: ${added.join(", ")}`);
    return statusOf(session);
  },

  async reload(_, session) {
    await session.reloadConfig();
    return statusOf(session);
  },

  async rename({ title }, session) {
    await session.record({ type: "session_renamed", title });
    return {};
  },

  async set_cwd(input, session) {
    const cwd = await existingFolder(session.host, input.cwd, session.workspace.cwd);
    if (session.view(sessionState).running) throw new TillerError("busy", "A turn is running. Interrupt it or wait.");
    if (!rootHolding(session.workspace, cwd)) {
      throw new TillerError("usage", `${cwd} is outside this workspace. Link it first, or start a new session there.`);
    }
    await session.record({ type: "folder_changed", cwd });
    await session.reloadConfig();
    if (session.stored) await tellModel(session, "folders", `Commands and relative paths now start in ${cwd}.`);
    return statusOf(session);
  },

  fork: async (_, session) => ({ id: await (await import("./fork.ts")).forkSession(session) }),
  export: async ({ format }, session) => ({ text: await (await import("./export.ts")).exportSession(session, format) }),

  async files(_, { host, workspace }) {
    const search = await host.openSearch();
    return { paths: await search.listFiles(workspace.cwd, new AbortController().signal) };
  },
};
