import { isTable } from "../../support/json.ts";
import type { Fields, Traits } from "../preset.ts";

const UNIONS = ["anyOf", "oneOf", "allOf"];
/** Gemini refuses the whole request over a keyword that it does not know. */
const OPENAPI_KEYWORDS = ["description", "minimum", "maximum", "minItems", "maxItems", "items", "properties"];

const DIALECTS = { typed: withType, openapi: inOpenApiTerms };

/** A tool's JSON Schema in a form that providers accept. Tiller checks the arguments itself, so looser is safe. */
export function portableSchema(schema: Fields, dialect: Traits["schemas"]): Fields {
  const { $schema: _, anyOf, oneOf, allOf, ...root } = schema;
  const branches = [root, anyOf, oneOf, allOf].flat().filter(isTable);
  const properties = Object.assign({}, ...branches.map((branch) => branch.properties));
  if (dialect === "openapi" && Object.keys(properties).length === 0) return { type: "object" };
  const rewrite = (node: Fields): Fields => {
    const plain = withPlainItems(node);
    return eachChild(dialect ? DIALECTS[dialect](plain) : plain, rewrite);
  };
  return rewrite({ ...root, type: "object", properties });
}

function eachChild(schema: Fields, rewrite: (child: Fields) => Fields): Fields {
  const result = { ...schema };
  const nested = (value: unknown): Fields => rewrite(isTable(value) ? value : {});
  for (const [key, value] of Object.entries(schema)) {
    if (["properties", "$defs", "definitions"].includes(key) && isTable(value))
      result[key] = Object.fromEntries(Object.entries(value).map(([name, child]) => [name, nested(child)]));
    else if (UNIONS.includes(key) && Array.isArray(value)) result[key] = value.map(nested);
    else if (key === "items") result[key] = nested(value);
  }
  return result;
}

/** Anthropic reads a schema as draft 2020-12, where `items` is never a list. OpenAI and Gemini want it on every array. */
function withPlainItems(schema: Fields): Fields {
  if (Array.isArray(schema.items)) return { ...schema, items: { anyOf: schema.items } };
  return [schema.type].flat().includes("array") ? { ...schema, items: schema.items ?? {} } : schema;
}

function withType(schema: Fields): Fields {
  if (schema.$ref) return { $ref: schema.$ref };
  const union = ["anyOf", "oneOf"].find((key) => Array.isArray(schema[key]));
  if (!union) return { ...schema, type: schema.type ?? impliedType(schema) };
  const branches = [schema[union]].flat().filter(isTable);
  return { ...schema, type: undefined, [union]: branches.map((branch) => ({ type: schema.type, ...branch })) };
}

function inOpenApiTerms(schema: Fields): Fields {
  const { anyOf, oneOf, ...shared } = schema;
  const branches = [anyOf ?? oneOf]
    .flat()
    .filter(isTable)
    .filter(({ type }) => type !== "null");
  if (branches.length > 0) return { anyOf: branches.map((branch) => ({ ...shared, ...branch })) };
  const type = [schema.type].flat().find((name) => name && name !== "null") ?? impliedType(schema);
  const names = Object.keys(isTable(schema.properties) ? schema.properties : {});
  // An object with no named properties is refused, or always comes back empty.
  if (type === "object" && names.length === 0)
    return { type: "string", description: `A JSON object, as text. ${schema.description ?? ""}`.trim() };
  const choices = [schema.enum ?? schema.const].flat().filter((choice) => typeof choice === "string");
  return {
    type,
    ...Object.fromEntries(Object.entries(schema).filter(([key]) => OPENAPI_KEYWORDS.includes(key))),
    enum: type === "string" && choices.length > 0 ? choices : undefined,
    required: Array.isArray(schema.required) ? schema.required.filter((name) => names.includes(name)) : undefined,
  };
}

function impliedType(schema: Fields): string {
  if (schema.properties || schema.$ref) return "object";
  if (schema.items) return "array";
  const example = schema.const ?? [schema.enum].flat()[0];
  return typeof example === "number" || typeof example === "boolean" ? typeof example : "string";
}
