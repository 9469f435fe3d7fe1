import type { Config } from "../config/schema.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import { BUILT_IN, GATEWAY_SPEC } from "./specs.inline.ts";

export const isOnOffer = (name: string, { web }: Config, only: readonly string[] | undefined): boolean =>
  (only?.includes(name) ?? true) && (web.enabled || !name.startsWith("web_"));

/** `more` keeps the gateway for tools that are found at run time. */
export function offeredTools(config: Config, only: readonly string[] | undefined, more: boolean): ToolSpec[] {
  const wanted = BUILT_IN.filter(({ spec }) => isOnOffer(spec.name, config, only));
  const direct = wanted.filter(({ spec, everyday }) => everyday || config.direct_tools.includes(spec.name));
  const lines = wanted.filter((tool) => !direct.includes(tool)).map(({ line }) => line);
  const gateway = { ...GATEWAY_SPEC, description: [GATEWAY_SPEC.description, ...lines].join("\n") };
  return [...direct.map(({ spec }) => spec), ...(lines.length > 0 || more ? [gateway] : [])];
}
