import type { ProjectPart } from "../../config/project-parts.ts";
import type { Installation } from "../../session/session.ts";
import { messageOf } from "../../support/errors.ts";
import { readSmallText } from "../../support/files.ts";
import { claudeSettingsPath } from "../places.ts";
import type { Imported } from "./claude-format.ts";

const MOST_KIB = 1024;

/** Most of these files have no hooks, and are not worth loading a parser and a schema for. */
async function importHooks({ host: { files } }: Installation, path: string): Promise<Imported> {
  const text = (await readSmallText(files, path, MOST_KIB)) ?? "";
  if (!/\bhooks\W?\s*:/.test(text)) return { settings: [], warnings: [] };
  return (await import("./claude-format.ts")).convertHooks(text, path);
}

/** Nobody wrote these for a sandbox, where many fail, so a failure holds nothing up. It does not in Claude Code either. */
export async function userHooks(installation: Installation): Promise<Imported> {
  const path = claudeSettingsPath(installation);
  try {
    const imported = await importHooks(installation, path);
    for (const hook of imported.settings.flatMap(({ value }) => value)) hook.optional = true;
    return imported;
  } catch (error) {
    return { settings: [], warnings: [`Ignoring the hooks in ${path}. ${messageOf(error)}`] };
  }
}

/** Trust covers the hooks alone, since Claude Code keeps rewriting the rest. */
export async function readHookFile(installation: Installation, path: string): Promise<ProjectPart> {
  if (path === claudeSettingsPath(installation)) return { content: "", enables: [] };
  const { settings, warnings } = await importHooks(installation, path);
  const enables = settings.flatMap(({ path: [, event], value }) =>
    value.map(({ matcher, command }) => `Hook ${event}${matcher ? ` on ${matcher}` : ""} runs: ${command}`),
  );
  return { content: JSON.stringify(settings), enables, settings, warnings };
}
