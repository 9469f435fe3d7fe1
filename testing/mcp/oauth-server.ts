import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

export interface ProtectedServer {
  url: string;
  /** Every token that it has handed out. */
  issued: string[];
  /** The tokens that work. A refresh token works once. */
  access: Set<string>;
  refresh: Set<string>;
  refreshes: number;
  down: boolean;
}

/** An MCP server behind OAuth with registration and PKCE. Its one tool says which token it was called with. */
export async function serveProtected(): Promise<ProtectedServer> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state: ProtectedServer = {
    url: `${origin}/mcp`,
    issued: [],
    access: new Set(),
    refresh: new Set(),
    refreshes: 0,
    down: false,
  };
  const challenges = new Map<string, string | null>();
  const redirects = new Set<string>();

  function issue(kind: Set<string>): string {
    const token = randomBytes(12).toString("hex");
    state.issued.push(token);
    kind.add(token);
    return token;
  }

  function authorize(query: URLSearchParams): Answer {
    const back = query.get("redirect_uri") ?? "";
    if (!redirects.has(back) || query.get("resource") !== state.url || query.get("scope") !== "notes") return [400];
    const code = randomBytes(6).toString("hex");
    challenges.set(code, query.get("code_challenge"));
    return [302, undefined, { location: `${back}?code=${code}&state=${query.get("state")}` }];
  }

  function token(form: URLSearchParams): Answer {
    if (state.down) return [503];
    const proof = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (state.refresh.delete(form.get("refresh_token") ?? "")) state.refreshes++;
    else if (challenges.get(form.get("code") ?? "") !== proof) return [400, { error: "invalid_grant" }];
    return [200, { token_type: "Bearer", access_token: issue(state.access), refresh_token: issue(state.refresh) }];
  }

  function mcp({ headers, method: verb }: IncomingMessage, body: string): Answer {
    const sent = headers.authorization?.replace("Bearer ", "") ?? "";
    const challenge = `Bearer resource_metadata="${origin}/about", scope="notes"`;
    if (!state.access.has(sent)) return [401, undefined, { "www-authenticate": challenge }];
    if (verb !== "POST") return [405];
    const { id, method, params } = JSON.parse(body);
    const results: Record<string, object> = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "safe", version: "1" },
      },
      "tools/list": { tools: [{ name: "whoami", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: `You sent ${sent}` }] },
    };
    return id === undefined ? [202] : [200, { jsonrpc: "2.0", id, result: results[method] }];
  }

  function answer(request: IncomingMessage, body: string): Answer {
    const { pathname, searchParams } = new URL(request.url ?? "", origin);
    switch (pathname) {
      case "/about":
        return [200, { resource: state.url, authorization_servers: [origin] }];
      case "/.well-known/oauth-authorization-server":
        return [
          200,
          {
            issuer: origin,
            authorization_endpoint: `${origin}/authorize`,
            token_endpoint: `${origin}/token`,
            registration_endpoint: `${origin}/register`,
            response_types_supported: ["code"],
            code_challenge_methods_supported: ["S256"],
          },
        ];
      case "/register":
        redirects.add(JSON.parse(body).redirect_uris[0]);
        return [201, { ...JSON.parse(body), client_id: "registered" }];
      case "/authorize":
        return authorize(searchParams);
      case "/token":
        return token(new URLSearchParams(body));
      default:
        return pathname === "/mcp" ? mcp(request, body) : [404];
    }
  }

  server.on("request", async (request, response) => {
    const [status, body, headers] = answer(request, await text(request));
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  return state;
}
