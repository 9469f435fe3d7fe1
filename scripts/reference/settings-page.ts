import { configSchema } from "@tiller/runtime/config/schema";
import * as z from "zod";
import { code, page, table } from "./markdown.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  integer: "whole number",
  number: "number",
  boolean: "`true`, `false`",
  array: "list",
  object: "table",
};

function tablesIn({ additionalProperties: value }: Schema): Schema | undefined {
  return typeof value === "object" && value.properties ? value : undefined;
}

function keysOf(schema: Schema, path: string[]): [string[], Schema][] {
  const named = tablesIn(schema);
  if (named) return keysOf(named, [...path, "NAME"]);
  if (!schema.properties) return [[path, schema]];
  return Object.entries(schema.properties).flatMap(([name, inner]) => keysOf(inner as Schema, [...path, name]));
}

function row([path, schema]: [string[], Schema]): string[] {
  const key = path.join(".");
  if (!schema.description) throw new Error(`The config key ${key} needs a .describe() for the manual.`);
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const takes = choices?.map((choice) => code(String(choice))).join(", ") ?? TYPE_NAMES[String(schema.type)] ?? "";
  const shown = schema.default !== undefined && typeof schema.default !== "object";
  return [code(key), takes, shown ? code(String(schema.default)) : "", schema.description];
}

export function settingsPage(): string {
  const sections = new Map<string, string[][]>();
  for (const key of keysOf(z.toJSONSchema(configSchema, { io: "input" }), [])) {
    const [[first, second]] = key;
    const heading = second ? `[${first}]` : "Top level";
    sections.set(heading, [...(sections.get(heading) ?? []), row(key)]);
  }
  return page([
    "# Settings",
    "Every key of `config.toml`. [Configuration](configuration.md) tells where the files are and which outranks which. " +
      "`NAME` is a name of your own.",
    ...[...sections].flatMap(([heading, rows]) => [
      `## ${heading.startsWith("[") ? code(heading) : heading}`,
      table(["Key", "Takes", "Default", "Meaning"], rows),
    ]),
  ]);
}
