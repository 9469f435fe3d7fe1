import type { Handlers } from "../protocol/command.ts";
import type { RequestReply } from "../protocol/commands.ts";
import type { setupCommands } from "../protocol/setup.ts";
import type { Installation } from "../session/session.ts";
import { existingFolder, findRoot } from "../session/workspace.ts";
import { TillerError } from "../support/errors.ts";
import { isTable } from "../support/json.ts";
import { listModels, saveSetup, storeKey, testEndpoint } from "./endpoints.ts";
import { accumulates, flatten, keyOf, type Setting, userConfigPath, valueAt } from "./layers.ts";
import { type LoadedConfig, loadConfig } from "./load.ts";
import { updateProject } from "./projects.ts";
import { listProviders } from "./providers.ts";
import { editFrom, editUserConfig } from "./save.ts";
import { publicValue } from "./secrets.ts";
import { grantTrust, trustState } from "./trust.ts";

async function rootOf({ host, home }: Installation, cwd: string): Promise<string> {
  return findRoot(host, await existingFolder(host, cwd, home));
}

/** The settings in force: the highest of each, or every layer's share of a list that adds up. */
function describe({ config, settings, warnings, problem }: LoadedConfig): RequestReply<"config"> {
  const byKey = new Map<string, Setting[]>();
  const defaults = flatten(config, "default").filter(({ value }) => !isTable(value));
  for (const setting of defaults) byKey.set(keyOf(setting.path), [setting]);
  for (const setting of settings) {
    if (isTable(setting.value)) continue;
    const key = keyOf(setting.path);
    const beneath = accumulates(setting) ? (byKey.get(key) ?? []).filter(({ source }) => source !== "default") : [];
    byKey.set(key, [...beneath, setting]);
  }
  const shown = [...byKey].flatMap(([key, layers]) =>
    layers.map((setting) => ({ key, value: publicValue(setting), source: setting.source })),
  );
  return { settings: shown, warnings, ...(problem && { problem: problem.message }) };
}

export const setupHandlers: Handlers<typeof setupCommands, Installation> = {
  async providers({ cwd }, installation) {
    const { config } = await loadConfig(installation, await rootOf(installation, cwd), {});
    return { providers: await listProviders(installation, config) };
  },
  list_models: async (endpoint, installation) => ({ models: await listModels(installation, endpoint) }),
  test_model: (endpoint, installation) => testEndpoint(installation, endpoint),
  save_setup: async (endpoint, installation) => ({ notes: await saveSetup(installation, endpoint) }),
  async save_key({ provider, apiKey }, installation) {
    await storeKey(installation, provider, apiKey);
    return {};
  },
  async set_config({ key, value }, installation) {
    await editUserConfig(installation, () => [editFrom(key, value)]);
    return {};
  },
  async unset_config({ key }, installation) {
    const edit = editFrom(key);
    await editUserConfig(installation, (values) => {
      if (valueAt(values, edit.path) !== undefined) return [edit];
      throw new TillerError("not_found", `${key} is not set in ${userConfigPath(installation.home)}.`);
    });
    return {};
  },
  async forget({ cwd, value }, installation) {
    const forgotten: string[] = [];
    await updateProject(installation, await rootOf(installation, cwd), ({ remembered = {} }) => {
      for (const [key, items] of Object.entries(remembered)) {
        const kept = items.filter((item) => value !== undefined && item !== value);
        forgotten.push(...items.filter((item) => !kept.includes(item)));
        if (kept.length > 0) remembered[key] = kept;
        else delete remembered[key];
      }
    });
    if (value === undefined || forgotten.length > 0) return { forgotten };
    throw new TillerError("not_found", `${value} is not remembered for this project. \`tiller config\` lists what is.`);
  },
  config: async ({ cwd }, installation) =>
    describe(await loadConfig(installation, await rootOf(installation, cwd), {})),
  trust_state: async ({ cwd }, installation) => trustState(installation, await rootOf(installation, cwd)),
  trust: async ({ cwd, hash }, installation) => grantTrust(installation, await rootOf(installation, cwd), hash),
  async revoke_trust({ cwd }, installation) {
    await updateProject(installation, await rootOf(installation, cwd), (project) => {
      delete project.trusted;
    });
    return {};
  },
  async doctor({ cwd, checkApi = false }, installation) {
    const { examine } = await import("./doctor.ts");
    return examine(installation, await rootOf(installation, cwd), checkApi);
  },
};
