import type { LanguageServerStatus, serverCommands } from "../../protocol/code.ts";
import type { Handlers } from "../../protocol/command.ts";
import type { Session } from "../../session/session.ts";
import { TillerError } from "../../support/errors.ts";
import { findServer, languagesOf } from "./find.ts";
import { MOST_STARTS, startServer } from "./start.ts";
import { languageServersOf } from "./state.ts";

export const serverHandlers: Handlers<typeof serverCommands, Session> = {
  async language_servers(_, session) {
    const describe = async (language: string): Promise<LanguageServerStatus> => {
      const server = languageServersOf(session).servers.get(language)?.server;
      const command = (server?.spec ?? (await findServer(session, language)))?.command;
      if (!server) return { language, command, state: command ? "installed" : "missing" };
      return {
        language,
        command,
        state: server.ending ? "ended" : server.ready ? "running" : "starting",
        reason: server.ending,
      };
    };
    return { servers: await Promise.all(languagesOf(session).map(describe)) };
  },

  async start_language_server({ language }, session) {
    if (!session.config.lsp.enabled)
      throw new TillerError("config", "Language servers are off. Set lsp.enabled = true.");
    const spec = await findServer(session, language);
    if (!spec) {
      const remedy = `Install one, or set lsp.servers.${language}.command.`;
      throw new TillerError("not_found", `No language server was found for ${language}. ${remedy}`);
    }
    const old = languageServersOf(session).servers.get(language)?.server;
    startServer(session, spec);
    await old?.stop("was started again.");
    return {};
  },

  async stop_language_server({ language }, session) {
    const known = languageServersOf(session).servers.get(language);
    if (!known) throw new TillerError("not_found", `No language server is running for ${language}.`);
    known.starts = MOST_STARTS;
    await known.server.stop("was stopped by the user.");
    return {};
  },
};
