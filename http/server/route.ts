import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { oneLine } from "@tiller/runtime/support/text";
import type { Context } from "hono";
import * as z from "zod";
import { HttpError } from "../errors.ts";
import type { Gateway } from "./gateway.ts";

const MAX_ITEMS = 1000;
const MAX_DEPTH = 64;

export interface Call<Query, Headers, Body> {
  gateway: Gateway;
  http: Context;
  /** The session that the path names, as it was written. */
  session: string;
  query: Query;
  headers: Headers;
  body: Body;
  /** Aborts when the client leaves, the server closes or the response ends. */
  exchange: AbortController;
}

/** One declaration serves the router, the validation and the OpenAPI document. */
export interface Route<Query = unknown, Headers = unknown, Body = unknown> {
  name: string;
  method: "get" | "post" | "delete";
  /** With parameters as OpenAPI writes them. */
  path: string;
  summary: string;
  query?: z.ZodObject & z.ZodType<Query>;
  /** Named in lower case. */
  headers?: z.ZodObject & z.ZodType<Headers>;
  body?: z.ZodType<Body>;
  /** The body is a file's bytes. */
  upload?: true;
  /** The JSON for each successful status. */
  replies: Record<number, z.ZodType>;
  /** A 200 may be an event stream. */
  streams?: true;
  /** Resolves to a `Response`, or to the JSON of a 200. */
  handle(call: Call<Query, Headers, Body>): Promise<unknown>;
}

export function route<Query, Headers, Body>(declared: Route<Query, Headers, Body>): Route {
  return declared as Route;
}

function check(schema: z.ZodType, value: unknown, where: string): unknown {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const faults = error.issues
    .slice(0, 5)
    .map(({ path, message }) => oneLine([path.join("."), message].filter(Boolean).join(": "), 600));
  // A refinement is a rule that the published schema cannot state.
  const status = error.issues.every(({ code }) => code === "custom") ? 422 : 400;
  throw new HttpError(status, "usage", `The ${where} is not valid. ${faults.join("; ")}. See /openapi.json.`);
}

/** Query strings and headers hold only text, so it is read as the type that the field has. */
function fromText(field: z.ZodType | undefined, text: string): unknown {
  const type = field instanceof z.ZodOptional ? field.unwrap() : field;
  if (type instanceof z.ZodArray) return [text];
  if (type instanceof z.ZodNumber && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text)) return Number(text);
  return type instanceof z.ZodBoolean && ["true", "false"].includes(text) ? text === "true" : text;
}

function readQuery(schema: z.ZodObject, http: Context): unknown {
  const given = Object.entries(http.req.queries()).map(([name, [first = "", ...more]]) => [
    name,
    more.length > 0 ? [first, ...more] : fromText(schema.shape[name], first),
  ]);
  return check(schema, Object.fromEntries(given), "query");
}

function readHeaders(schema: z.ZodObject, http: Context): unknown {
  const given = Object.entries(schema.shape).map(([name, field]) => {
    const text = http.req.header(name);
    return [name, text && fromText(field, text)];
  });
  return check(schema, Object.fromEntries(given), "header");
}

function refuseSprawl(value: unknown, depth: number): void {
  const items = value instanceof Object ? Object.values(value) : [];
  if (items.length > MAX_ITEMS || depth > MAX_DEPTH) {
    throw new TillerError(
      "too_large",
      `A part of the body has over ${MAX_ITEMS} items or ${MAX_DEPTH} levels. Send less.`,
    );
  }
  for (const item of items) refuseSprawl(item, depth + 1);
}

/** The content type is not asked for: a token, which no form can send, is what keeps other sites out. */
async function readBody(schema: z.ZodType, http: Context): Promise<unknown> {
  const bytes = await http.req.arrayBuffer();
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes) || "{}");
  } catch (error) {
    throw new HttpError(400, "usage", `The body is not JSON in UTF-8: ${oneLine(messageOf(error), 200)}`);
  }
  refuseSprawl(value, 0);
  return check(schema, value, "body");
}

export async function readInputs(
  { query, headers, body }: Route,
  http: Context,
): Promise<Record<"query" | "headers" | "body", unknown>> {
  return {
    query: query && readQuery(query, http),
    headers: headers && readHeaders(headers, http),
    body: body && (await readBody(body, http)),
  };
}
