import { isTable } from "../../support/json.ts";
import type { Fields } from "../preset.ts";

/** A tool's JSON Schema in a form that providers accept. Tiller checks the arguments itself, so looser is safe. */
export function portableSchema(schema: Fields, typed: boolean): Fields {
  const { $schema: _, anyOf, oneOf, allOf, ...root } = schema;
  const branches = [root, anyOf, oneOf, allOf].flat().filter(isTable);
  const properties = Object.assign({}, ...branches.map((branch) => branch.properties));
  const plain = { ...root, type: "object", properties };
  return typed ? withTypes(plain) : plain;
}

function withTypes(schema: Fields): Fields {
  if (schema.$ref) return { $ref: schema.$ref };
  const result = { ...schema };
  const nested = (value: unknown): Fields => withTypes(isTable(value) ? value : {});
  for (const key of ["properties", "$defs"]) {
    const table = schema[key];
    if (isTable(table))
      result[key] = Object.fromEntries(Object.entries(table).map(([name, value]) => [name, nested(value)]));
  }
  if (isTable(schema.items)) result.items = nested(schema.items);
  const union = ["anyOf", "oneOf"].find((key) => Array.isArray(schema[key]));
  if (!union) return { ...result, type: schema.type ?? impliedType(schema) };
  const branches = [schema[union]].flat().filter(isTable);
  return { ...result, type: undefined, [union]: branches.map((branch) => withTypes({ type: schema.type, ...branch })) };
}

function impliedType(schema: Fields): string {
  if (schema.properties) return "object";
  if (schema.items) return "array";
  const example = schema.const ?? [schema.enum].flat()[0];
  return typeof example === "number" || typeof example === "boolean" ? typeof example : "string";
}
