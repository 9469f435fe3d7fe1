import * as z from "zod";
import { TillerError } from "../support/errors.ts";
import type { Table } from "../support/json.ts";
import { nearest } from "../support/nearest.ts";
import { oneLine } from "../support/text.ts";
import { keyOf, merge, type Setting, valueAt } from "./layers.ts";
import { type Config, configSchema } from "./schema.ts";
import { isKeyName } from "./secrets.ts";

export interface Fault {
  path: string[];
  message: string;
}

const MOST_FAULTS = 20;

const KINDS: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: 'a list, such as ["a", "b"]',
  object: "a table",
  record: "a table",
};

function bare(schema: z.core.$ZodType): z.core.$ZodType {
  const { def } = schema._zod;
  return "innerType" in def ? bare(def.innerType as z.core.$ZodType) : schema;
}

/** What a key holds, without its default; undefined when there is no such key. */
export function schemaAt(path: readonly string[]): z.core.$ZodType | undefined {
  let at: z.core.$ZodType | undefined = configSchema;
  for (const name of path) {
    if (at instanceof z.ZodObject) at = Object.hasOwn(at.shape, name) ? at.shape[name] : undefined;
    else at = at instanceof z.ZodRecord ? at.valueType : undefined;
    at &&= bare(at);
  }
  return at;
}

function namesAt(path: readonly string[]): string[] {
  const schema = schemaAt(path);
  if (schema instanceof z.ZodObject) return Object.keys(schema.shape);
  return schema instanceof z.ZodRecord && schema.keyType instanceof z.ZodEnum ? schema.keyType.options.map(String) : [];
}

/** Every key beneath `path`, with NAME for the names that a user chooses. */
function knownKeys(path: string[] = []): string[][] {
  const schema = schemaAt(path);
  const holdsTables = schema instanceof z.ZodRecord && bare(schema.valueType) instanceof z.ZodObject;
  const names = holdsTables ? ["NAME"] : namesAt(path);
  return names.length > 0 ? names.flatMap((name) => knownKeys([...path, name])) : [path];
}

function unknownKey(table: string[], name: string): Fault {
  const path = [...table, name];
  const start = `unknown key ${oneLine(keyOf(path), 80)}.`;
  if (isKeyName(name)) {
    return { path, message: `${start} Keys are not kept in this file: run \`tiller setup\`, or set api_key_env.` };
  }
  const names = namesAt(table);
  const meant = nearest(name, names);
  // In TOML a key belongs to the heading above it, so one added at the end of a file often lands in the wrong table.
  const elsewhere = knownKeys().find((key) => key.at(-1) === name && !key.includes("NAME"));
  if (elsewhere && !(meant && Math.abs(meant.length - name.length) <= 1)) {
    const place = elsewhere.length > 1 ? `under [${keyOf(elsewhere.slice(0, -1))}]` : "above the first [table]";
    return { path, message: `${start} ${name} belongs ${place}.` };
  }
  const hint = meant ? `Did you mean ${keyOf([...table, meant])}?` : `The keys here are ${names.join(", ")}.`;
  return { path, message: `${start} ${hint}` };
}

function explain(issue: z.core.$ZodIssue, values: Table): Fault[] {
  const path = issue.path.filter((part) => typeof part === "string");
  const key = path.length < issue.path.length ? `each item of ${keyOf(path)}` : keyOf(path);
  const value = valueAt(values, path);
  const fault = (message: string): Fault[] => [{ path, message: `${key} ${message}` }];
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.slice(0, MOST_FAULTS).map((name) => unknownKey(path, name));
    case "invalid_key":
      return [unknownKey(path.slice(0, -1), path.at(-1) ?? "")];
    case "invalid_value": {
      const meant = typeof value === "string" ? nearest(value, issue.values.map(String)) : undefined;
      const choices = issue.values.map((choice) => JSON.stringify(choice)).join(", ");
      return fault(`must be one of ${choices}.${meant ? ` Did you mean "${meant}"?` : ""}`);
    }
    case "invalid_type":
      return fault(
        `${value === undefined ? "is missing; it " : ""}must be ${KINDS[issue.expected] ?? issue.expected}.`,
      );
    default:
      if (issue.message.startsWith("must ")) return fault(`${issue.message}.`);
      return fault(`is not valid. ${issue.message.replace(/\.?$/, ".")}`);
  }
}

export function faultsIn(values: Table): Fault[] {
  const issues = configSchema.safeParse(values, { jitless: true }).error?.issues ?? [];
  return issues
    .slice(0, MOST_FAULTS)
    .flatMap((issue) => explain(issue, values))
    .slice(0, MOST_FAULTS);
}

/** For settings that do not parse as a whole: names the first fault's source and keeps what has none. */
export function dropFaulty(all: Setting[]): { config: Config; settings: Setting[]; problem: TillerError } {
  const faults = faultsIn(merge(all));
  const touches = ({ path }: Setting, fault: Fault): boolean => fault.path.every((name, depth) => path[depth] === name);
  const lines = faults.map(
    (fault) => `${all.findLast((setting) => touches(setting, fault))?.source ?? "Configuration"}: ${fault.message}`,
  );
  const rest = all.filter((setting) => !faults.some((fault) => touches(setting, fault)));
  const settings = faultsIn(merge(rest)).length === 0 ? rest : [];
  return {
    config: configSchema.parse(merge(settings)),
    settings,
    problem: new TillerError("config", lines.join("\n")),
  };
}
