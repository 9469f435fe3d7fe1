import { claudeSettingsPath } from "../extensions/places.ts";
import type { RunOptions } from "../protocol/options.ts";
import type { Installation } from "../session/session.ts";
import { messageOf, TillerError, unlessUnreachable } from "../support/errors.ts";
import { projectConfigPath, projectsPath, type Setting, userConfigPath } from "./layers.ts";
import { overrides } from "./overrides.ts";
import { presentParts } from "./project-parts.ts";
import type { Config } from "./schema.ts";
import { validate } from "./validate.ts";

export interface LoadedConfig {
  config: Config;
  /** What was set, lowest layer first. */
  settings: readonly Setting[];
  warnings: string[];
  /** Whether the project's `PROJECT_PARTS` may be used, as they were when this was loaded. */
  trusted: boolean;
  /** Under `--trust`, the parts as the session found them. A sandboxed command can rewrite them, so it covers no others. */
  partsAtStart?: string | undefined;
  /** The first layer that could not be used. `config` is made of the others, and no turn may start on it. */
  problem?: TillerError;
}

/** These describe one provider, so a file's values must not be carried over to another. */
const PROVIDER_BOUND = ["model", "base_url", "api_key_env", "context"];

function withoutOtherProviders(fromFiles: Setting[], above: Setting[]): Setting[] {
  const choices = [...fromFiles, ...above].filter(({ path }) => path[0] === "provider");
  const outranked = choices.filter(({ value }) => value !== choices.at(-1)?.value).map(({ source }) => source);
  return fromFiles.filter(
    ({ path, source }) => !(outranked.includes(source) && PROVIDER_BOUND.includes(path[0] ?? "")),
  );
}

/** An MCP server comes whole from its highest layer, so that one layer's headers never go to another's address. */
function withWholeServers(settings: Setting[]): Setting[] {
  const sources = new Map(
    settings.filter(({ path }) => path[0] === "mcp").map(({ path, source }) => [path[1], source]),
  );
  return settings.filter(({ path, source }) => path[0] !== "mcp" || sources.get(path[1]) === source);
}

export async function loadConfig(
  installation: Installation,
  root: string,
  options: RunOptions,
  earlier?: LoadedConfig,
): Promise<LoadedConfig> {
  const { host, home } = installation;
  const fromFiles: Setting[] = [];
  const warnings: string[] = [];
  let problem: TillerError | undefined;
  let trusted = options.trust ?? false;
  let parts = "";

  async function addLayer(path: string, read: () => Promise<Setting[]>, also?: () => Promise<boolean>): Promise<void> {
    try {
      if ((await host.files.info(path)) || (await also?.())) fromFiles.push(...(await read()));
    } catch (error) {
      problem ??=
        error instanceof TillerError ? error : new TillerError("config", `Cannot read ${path}: ${messageOf(error)}`);
    }
  }

  await addLayer(userConfigPath(home), async () => (await import("./file.ts")).userSettings(installation));
  await addLayer(projectsPath(home), async () =>
    (await import("./projects.ts")).rememberedSettings(installation, root),
  );
  const trustedForRun = (found: string): boolean =>
    options.trust === true && found === (earlier?.partsAtStart ?? found);
  const takesClaudes = !fromFiles.some(({ path, value }) => path.join(".") === "hooks.from_claude" && !value);
  if (takesClaudes && (await unlessUnreachable(host.files.info(claudeSettingsPath(installation))))) {
    const imported = await (await import("../extensions/hooks/claude-file.ts")).userHooks(installation);
    fromFiles.push(...imported.settings);
    warnings.push(...imported.warnings);
  }
  const hasParts = async (): Promise<boolean> => Object.keys(await presentParts(installation, root)).length > 0;
  await addLayer(
    projectConfigPath(root),
    async () => {
      const { projectSettings } = await import("./trust.ts");
      const project = await projectSettings(installation, root, fromFiles, trustedForRun);
      ({ trusted, parts } = project);
      warnings.push(...project.warnings);
      return project.settings;
    },
    hasParts,
  );

  const trust = { trusted, partsAtStart: options.trust ? (earlier?.partsAtStart ?? parts) : undefined };
  const above = overrides(host.env, options);
  const settings = withWholeServers([...withoutOtherProviders(fromFiles, above), ...above]);
  const valid = await validate(settings);
  return { ...valid, warnings, ...trust, problem: problem ?? valid.problem };
}

/** For what concerns no project. The home folder stands in for one, having no project config of its own. */
export function loadUserConfig(installation: Installation): Promise<LoadedConfig> {
  return loadConfig(installation, installation.home, {});
}
