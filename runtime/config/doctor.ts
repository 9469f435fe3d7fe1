import { findEndpoint, SCRIPTED } from "../models/endpoint.ts";
import { resolveModel } from "../models/resolve.ts";
import type { RequestReply } from "../protocol/commands.ts";
import type { Finding } from "../protocol/setup.ts";
import { examineSandbox } from "../sandbox/examine.ts";
import type { Installation } from "../session/session.ts";
import { workspaceAt } from "../session/workspace.ts";
import { messageOf } from "../support/errors.ts";
import { formatTokens } from "../support/format.ts";
import { denoFlags, whatIsOff } from "../support/grants.ts";
import { ownEntry } from "../support/json.ts";
import { absolutePath } from "../support/paths.ts";
import { plural } from "../support/text.ts";
import { type LoadedConfig, loadConfig } from "./load.ts";
import { checkGit, checkHome, checkProxy, checkSearch, checkShell, type Verdict } from "./machine.ts";
import { probeModel } from "./probe.ts";
import type { Config } from "./schema.ts";
import { publicUrl } from "./secrets.ts";
import { trustState } from "./trust.ts";

const TRUST: Record<RequestReply<"trust_state">["state"], Verdict> = {
  nothing_to_trust: ["ok", "Nothing in this project waits for trust"],
  trusted: ["ok", "This project's config is trusted"],
  untrusted: ["warn", "This project's config is not trusted. Review it with `tiller trust`."],
  changed: ["warn", "This project's config has changed since you trusted it. Review it with `tiller trust`."],
};

function checkConfig({ problem, warnings, settings }: LoadedConfig): Verdict {
  if (problem) return ["fail", problem.message];
  if (warnings.length > 0) return ["warn", warnings.join("\n")];
  const sources = [...new Set(settings.map(({ source }) => source))];
  return ["ok", sources.length > 0 ? `${plural(settings.length, "setting")} from ${sources.join(", ")}` : "Defaults"];
}

/** Adds the model's address to `urls`. */
async function checkModel(installation: Installation, config: Config, urls: string[], name?: string): Promise<Verdict> {
  const main = await resolveModel(installation, config);
  const { provider, id, context, priced } = name ? await resolveModel(installation, config, { name }) : main;
  if (provider === SCRIPTED) return ["warn", `${id} is a script, not a model`];
  const { url, credential } = await findEndpoint(installation, config, provider, provider === main.provider);
  urls.push(url.href);
  const key = credential ? `key: ${credential.source}` : "no key";
  const price = priced ? "" : ", price unknown";
  return ["ok", `${provider}/${id} at ${publicUrl(url.href)} (${key}, window ${formatTokens(context)}${price})`];
}

/** The models that roles and fallbacks name. */
function otherModels({ roles, models, model }: Config): string[] {
  const named = [model ?? "", ...Object.values(roles)];
  const fallbacks = named.flatMap((name) => ownEntry(models, name)?.fallback ?? []);
  return [...new Set([...named, ...fallbacks])].filter((name) => name && name !== model);
}

export async function examine(
  installation: Installation,
  root: string,
  checkApi: boolean,
): Promise<RequestReply<"doctor">> {
  const { host, home } = installation;
  const loaded = await loadConfig(installation, root, {});
  const { config } = loaded;
  const checks: Finding[] = [];
  const baseUrls: string[] = [];
  /** Whatever goes wrong in a check is its finding, and the rest still run. */
  async function check(name: string, run: () => Verdict | Promise<Verdict>): Promise<void> {
    try {
      const [status, detail] = await run();
      checks.push({ name, status, detail });
    } catch (error) {
      checks.push({ name, status: "fail", detail: messageOf(error) });
    }
  }

  await check("runtime", () => ["ok", `${host.system.runtime} on ${host.system.platform}`]);
  for (const detail of whatIsOff(host, root)) checks.push({ name: "permissions", status: "warn", detail });
  if (host.grants.run) {
    await check("git", () => checkGit(host, root));
    await check("ripgrep", () => checkSearch(host));
    await check("shell", () => checkShell(host, config, root));
  }
  await check("home", () => checkHome(installation));
  await check("config", () => checkConfig(loaded));
  if (!loaded.problem) {
    await check("trust", async () => TRUST[(await trustState(installation, root)).state]);
    await check("model", () => checkModel(installation, config, baseUrls));
    for (const name of otherModels(config)) {
      await check(`model ${name}`, () => checkModel(installation, config, baseUrls, name));
    }
  }
  await check("proxy", () => checkProxy(host));
  for (const { name, ok, detail } of await examineSandbox(installation, config, root)) {
    checks.push({ name: name.replace("Sandbox", "sandbox"), status: ok ? "ok" : "warn", detail });
  }
  if (checkApi) {
    await check("api", async () => {
      if (loaded.problem) return ["fail", "Nothing was sent, as the config has a fault"];
      const inProject = { host, home, workspace: workspaceAt(root) };
      const { ok, message } = await probeModel(inProject, config, root);
      return [ok ? "ok" : "fail", message];
    });
  }
  const folders = [root, ...config.add_dirs.map((path) => absolutePath(path, root, host.system.homeDirectory))];
  return {
    ok: checks.every(({ status }) => status !== "fail"),
    checks,
    deno: denoFlags(host, { home, folders, baseUrls }),
  };
}
