import { USAGE_GROUPS } from "../../ledger/groups.ts";
import type { UsageTotal } from "../../protocol/usage.ts";
import { formatTokens } from "../../support/format.ts";
import { dotted, knownCost, TIER_MEANINGS } from "../format.ts";
import { plain, type SlashContext } from "../front-end.ts";
import { type Phrase, t } from "../words.ts";
import { oneOf } from "./arguments.ts";

export async function showStatus({ client, status, front }: SlashContext): Promise<void> {
  const sandbox = await client.send(status.id, { type: "sandbox_status" });
  const { model, usage, permissionMode } = status;
  const [input, cached, output] = [usage.inputTokens, usage.cachedTokens, usage.outputTokens];
  const rows = [
    [t("Session"), dotted(status.id, status.title)],
    [t("Folder"), status.cwd],
    [t("Workspace"), [status.root, ...status.addDirs].join(", ")],
    [t("Model"), model ? dotted(model.name, model.provider, status.effort) : (status.modelProblem ?? t("no model"))],
    [t("Tier"), dotted(permissionMode, t(TIER_MEANINGS[permissionMode]))],
    [t("Sandbox"), dotted(sandbox.backend, sandbox.reason)],
    [t({ en: "Web access", zh: "网络访问" }), t(status.web ? { en: "on", zh: "已开启" } : { en: "off", zh: "已关闭" })],
    [t("Context"), [status.contextTokens, ...(model ? [model.context] : [])].map(formatTokens).join(" / ")],
    [t("Tokens"), t("{0} in ({1} cached), {2} out", formatTokens(input), formatTokens(cached), formatTokens(output))],
    [t("Cost"), dotted(knownCost(usage) ?? t("unknown"), t("{0} request{s}", usage.requests))],
  ];
  await front.show(t("Status"), { kind: "table", rows }, ...status.warnings.map(plain));
}

const GROUP_NAMES: Record<(typeof USAGE_GROUPS)[number], Phrase> = {
  model: "Model",
  day: { en: "Day", zh: "日期" },
  session: "Session",
  project: { en: "Project", zh: "项目" },
  role: { en: "Role", zh: "角色" },
  route: { en: "Route", zh: "路由" },
};

export async function showUsage({ client, front }: SlashContext, group: string): Promise<void> {
  const by = oneOf(USAGE_GROUPS, group || "model");
  const { rows, total } = await client.request({ type: "usage", by });
  const line = (key: string, usage: UsageTotal): string[] => [
    key,
    String(usage.requests),
    ...[usage.inputTokens, usage.cachedTokens, usage.outputTokens].map(formatTokens),
    knownCost(usage) ?? t("unknown"),
  ];
  await front.show(t("Usage"), {
    kind: "table",
    heading: [t(GROUP_NAMES[by]), t("Requests"), t("Input"), t("Cached"), t("Output"), t("Cost")],
    rows: [...rows.map((row) => line(row.key, row)), line(t("Total"), total)],
  });
}

function settingValue(text: string): string | number | boolean {
  if (text === "true" || text === "false") return text === "true";
  return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

export async function showConfig({ client, status, front }: SlashContext, argument: string): Promise<void> {
  const [, key = "", value] = /^([^\s=]*)[\s=]*(.*)$/s.exec(argument) ?? [];
  if (value) {
    await client.request({ type: "set_config", key, value: settingValue(value) });
    await client.send(status.id, { type: "reload" });
    return front.say(t("Saved {0}.", key));
  }
  const { settings } = await client.request({ type: "config", cwd: status.cwd });
  const rows = settings
    .filter((setting) => setting.key.startsWith(key))
    .map((setting) => [setting.key, JSON.stringify(setting.value) ?? "", setting.source]);
  await front.show(t("Settings"), { kind: "table", heading: [t("Setting"), t("Value"), t("Source")], rows });
}
