import { redactorFor } from "../policy/redact.ts";
import type { Handlers } from "../protocol/command.ts";
import type { McpServerStatus, mcpCommands } from "../protocol/mcp.ts";
import type { Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { render } from "./content.ts";
import { serversOf, serverWarnings } from "./servers.ts";
import { probe, serverStatus } from "./status.ts";

async function status(session: Session, name: string): Promise<McpServerStatus> {
  return serverStatus(serversOf(session).get(name), session.loaded, (await redactorFor(session)).redact);
}

export const mcpHandlers: Handlers<typeof mcpCommands, Session> = {
  async mcp_servers(_, session) {
    const servers = await Promise.all(Object.keys(session.config.mcp).map((name) => status(session, name)));
    return { servers, warnings: serverWarnings(session.loaded) };
  },
  async mcp_connect({ name, restart }, session) {
    if (restart) await serversOf(session).stop(name);
    await probe(serversOf(session).get(name));
    return status(session, name);
  },
  async mcp_prompt({ server: named, name, arguments: given }, session) {
    const server = serversOf(session).get(named);
    if (server.entry.disabled) throw new TillerError("usage", `The MCP server ${named} is disabled in its config.`);
    const { redact } = await redactorFor(session);
    const { messages } = await server
      .request(new AbortController().signal, (client, options) => client.getPrompt({ name, arguments: given }, options))
      .catch((error) => {
        throw error instanceof TillerError ? new TillerError(error.code, redact(error.message)) : error;
      });
    const blocks = messages.flatMap(({ role, content }) =>
      role === "user" ? [content] : [{ type: "text", text: "[An example reply:]" } as const, content],
    );
    const { text, images } = await render(session, blocks);
    if (!text.trim()) throw new TillerError("failed", `The prompt ${name} of ${named} is empty.`);
    return { text: redact(text), images };
  },
};
