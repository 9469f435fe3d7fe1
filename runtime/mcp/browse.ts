import * as z from "zod";
import { isTable } from "../support/json.ts";
import { oneLine, plural } from "../support/text.ts";
import { defineTool } from "../tools/tool.ts";
import { asBlock, render } from "./content.ts";
import { LIST_TOOL, READ_TOOL, toolName } from "./names.ts";
import { type Listing, unlessMissing } from "./server.ts";
import { requireUsable, serversOf } from "./servers.ts";

const SUMMARY_WIDTH = 140;
const INSTRUCTIONS_WIDTH = 2000;
const FOOTER_ROOM = 200;

function signature(server: string, { name, description, parameters }: Listing["tools"][number]): string {
  const { properties, required } = parameters;
  const names = Object.keys(isTable(properties) ? properties : {}).map((key) =>
    Array.isArray(required) && required.includes(key) ? key : `${key}?`,
  );
  return `${toolName(server, name)}(${names.join(", ")}): ${oneLine(description, SUMMARY_WIDTH)}`;
}

function page(lines: readonly string[], offset: number, room: number): string[] {
  const shown: string[] = [];
  for (const line of lines.slice(offset)) {
    room -= line.length + 1;
    if (room < 0 && shown.length > 0) break;
    shown.push(line);
  }
  const next = offset + shown.length;
  return next < lines.length ? [...shown, `[${lines.length - next} more. Pass offset ${next}, or a query.]`] : shown;
}

export const listTool = defineTool({
  name: LIST_TOOL,
  description: "Lists an MCP server's tools and resources.",
  input: z.object({
    server: z.string(),
    query: z.string().optional().describe("Keeps those with any of these words"),
    offset: z.int().min(0).optional(),
  }),
  title: ({ server, query }) => (query ? `${server} ${query}` : server),
  effects: ({ server }, session) => [{ kind: "mcp", server: requireUsable(session, server), action: "list" }],
  async run({ server: name, query = "", offset = 0 }, { session, signal, budget }) {
    const server = serversOf(session).get(name);
    const { tools } = await server.listing(signal);
    const [instructions, listed, templated] = await server.request(signal, (client, options) =>
      Promise.all([
        client.getInstructions(),
        unlessMissing(client.listResources(undefined, options)),
        unlessMissing(client.listResourceTemplates(undefined, options)),
      ]),
    );
    const resources = [
      ...(listed?.resources ?? []),
      ...(templated?.resourceTemplates ?? []).map((template) => ({ ...template, uri: template.uriTemplate })),
    ];
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const lines = [
      ...tools.map((tool) => ({ line: signature(name, tool), about: tool.description })),
      ...resources.map(({ uri, name, description = name }) => ({
        line: `resource ${uri}: ${oneLine(description, SUMMARY_WIDTH)}`,
        about: name,
      })),
    ]
      .filter(
        ({ line, about }) =>
          words.length === 0 || words.some((word) => `${line} ${about}`.toLowerCase().includes(word)),
      )
      .map(({ line }) => line);
    const summary = `${plural(tools.length, "tool")}, ${plural(resources.length, "resource")}`;
    const heading = [
      `${name} has ${summary}${query ? `; ${lines.length} match` : ""}. For a tool's schema, call use_tool with describe.`,
      ...(instructions && offset === 0 ? [`It says of itself: ${oneLine(instructions, INSTRUCTIONS_WIDTH)}`] : []),
    ].join("\n");
    const text = [heading, ...page(lines, offset, budget - heading.length - FOOTER_ROOM)].join("\n").toWellFormed();
    return { text, details: { summary } };
  },
});

export const readTool = defineTool({
  name: READ_TOOL,
  description: "Reads a resource of an MCP server.",
  input: z.object({ server: z.string(), uri: z.string().min(1) }),
  title: ({ server, uri }) => `${server} ${uri}`,
  effects: ({ server }, session) => [{ kind: "mcp", server: requireUsable(session, server), action: "read" }],
  async run({ server, uri }, { session, signal }) {
    const { contents } = await serversOf(session)
      .get(server)
      .request(signal, (client, options) => client.readResource({ uri }, options));
    const { text, images } = await render(session, contents.map(asBlock));
    return { text: text || "It is empty.", images: images.length > 0 ? images : undefined };
  },
});
