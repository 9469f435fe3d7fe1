import { TIERS } from "../protocol/choices.ts";
import type { RequestReply } from "../protocol/commands.ts";
import type { Installation } from "../session/session.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { contentHash } from "../support/ids.ts";
import { isTable } from "../support/json.ts";
import { absolutePath } from "../support/paths.ts";
import { decode, encode, oneLine } from "../support/text.ts";
import { checkSettings, parseToml, readConfigBytes } from "./file.ts";
import { flatten, keyOf, projectConfigPath, type Setting, userConfigPath, valueAt } from "./layers.ts";
import { loadUserConfig } from "./load.ts";
import { type ProjectPart, presentParts } from "./project-parts.ts";
import { isKeyName, publicValue } from "./secrets.ts";
import { validate } from "./validate.ts";

type TrustState = RequestReply<"trust_state">;
type Tightens = (value: unknown, current: unknown) => boolean;

const always: Tightens = () => true;
const noHigher: Tightens = (value, current) => current === undefined || Number(value) <= Number(current);
const noLaterIn =
  (strictestFirst: readonly unknown[]): Tightens =>
  (value, current) =>
    strictestFirst.indexOf(value) <= strictestFirst.indexOf(current);

/** All that an untrusted project may set. Any other key, one added later included, waits for trust. */
const TIGHTENING = new Map<string, Tightens>([
  ["version", always],
  ["permissions.deny", always],
  ["permissions.ask", always],
  ["permissions.mode", noLaterIn(TIERS)],
  ["sandbox.enabled", noLaterIn([true, false])],
  ["sandbox.network", noLaterIn(["never", "prompt", "always"])],
  ["web.enabled", noLaterIn([false, true])],
  ["limits.max_steps", noHigher],
  ["limits.max_cost", noHigher],
  ["limits.timeout", noHigher],
  ["repairs", noHigher],
]);

interface ProjectFile {
  text: string;
  /** The other files that wait for trust with it, by their path from the root. */
  parts: (ProjectPart & { name: string })[];
  settings: Setting[];
  /** The settings that do more than tighten. */
  waiting: Set<Setting>;
  /** The names of settings that hold an API key, which never apply. */
  keys: string[];
}

async function readParts(installation: Installation, root: string): Promise<ProjectFile["parts"]> {
  return Promise.all(
    Object.entries(await presentParts(installation, root)).map(async ([name, load]) => {
      try {
        return { name, ...(await (await load())(installation, `${root}/${name}`)) };
      } catch (error) {
        return { name, content: "", enables: [], warnings: [`Ignoring ${name}. ${messageOf(error)}`] };
      }
    }),
  );
}

function waitingParts({ parts }: ProjectFile): string {
  return parts
    .filter(({ enables }) => enables.length > 0)
    .map(({ name, content }) => JSON.stringify([name, content]))
    .join();
}

function hashOf(file: ProjectFile): Promise<string> {
  return contentHash(encode(JSON.stringify([file.text, waitingParts(file)])));
}

async function readProjectFile(
  installation: Installation,
  root: string,
  beneath: readonly Setting[],
): Promise<ProjectFile> {
  const { host, home } = installation;
  const path = projectConfigPath(root);
  // Started in the folder above Tiller's home, the project's file is the user's own.
  const isUsers = (await host.files.realPath(path)) === (await host.files.realPath(userConfigPath(home)));
  const bytes = (isUsers ? undefined : await readConfigBytes(host, path)) ?? new Uint8Array();
  const text = decode(bytes);
  const all = flatten(parseToml(text, path), path);
  const isKey = ({ path, value }: Setting): boolean =>
    path[0] !== "mcp" && typeof value === "string" && isKeyName(path.at(-1) ?? "");
  const settings = all.filter((setting) => !isKey(setting));
  await checkSettings(settings, text, path);
  for (const setting of settings) {
    if (setting.path[0] !== "add_dirs") continue;
    setting.value = (setting.value as string[]).map((folder) => absolutePath(folder, root, host.system.homeDirectory));
  }
  const current = (await validate([...beneath])).config;
  const waiting = settings.filter(({ path, value }) => {
    const setsNothing = isTable(value) && path.length === 1;
    return !setsNothing && !TIGHTENING.get(keyOf(path))?.(value, valueAt(current, path));
  });
  const parts = await readParts(installation, root);
  return { text, parts, settings, waiting: new Set(waiting), keys: all.filter(isKey).map(({ path }) => keyOf(path)) };
}

async function stateOf(installation: Installation, root: string, file: ProjectFile): Promise<TrustState["state"]> {
  if (file.waiting.size === 0 && file.parts.every(({ enables }) => enables.length === 0)) return "nothing_to_trust";
  const { trusted } = await (await import("./projects.ts")).readProject(installation, root);
  if (trusted === undefined) return "untrusted";
  return trusted === (await hashOf(file)) ? "trusted" : "changed";
}

/** The project's layer, given the layers beneath it. */
export async function projectSettings(
  installation: Installation,
  root: string,
  beneath: readonly Setting[],
  trustedForRun: (parts: string) => boolean,
): Promise<{ settings: Setting[]; warnings: string[]; trusted: boolean; parts: string }> {
  const file = await readProjectFile(installation, root, beneath);
  const path = projectConfigPath(root);
  const listed = (keys: string[]): string => oneLine(keys.join(", "), 300);
  const warnings = file.parts.flatMap((part) => part.warnings ?? []);
  if (file.keys.length > 0) {
    warnings.push(`Ignoring ${listed(file.keys)} in ${path}: keys never come from a project. Run \`tiller setup\`.`);
  }
  const parts = waitingParts(file);
  const state = trustedForRun(parts) ? "trusted" : await stateOf(installation, root, file);
  if (state === "trusted" || state === "nothing_to_trust") {
    const settings = [...file.parts.flatMap((part) => part.settings ?? []), ...file.settings];
    return { settings, warnings, trusted: state === "trusted", parts };
  }
  const why = state === "changed" ? "it has changed since you trusted it" : "the project is not trusted";
  const ignored = [
    ...(file.waiting.size > 0 ? [`${listed([...file.waiting].map(({ path }) => keyOf(path)))} in ${path}`] : []),
    ...file.parts.filter(({ enables }) => enables.length > 0).map(({ name }) => name),
  ];
  warnings.push(`Ignoring ${ignored.join(" and ")}: ${why}. Review it with \`tiller trust\`.`);
  return { settings: file.settings.filter((setting) => !file.waiting.has(setting)), warnings, trusted: false, parts };
}

export async function trustState(installation: Installation, root: string): Promise<TrustState> {
  const { settings } = await loadUserConfig(installation);
  const file = await readProjectFile(installation, root, settings);
  // Nobody can consent to a command or an address that they are not shown whole.
  const shown = (setting: Setting): unknown =>
    setting.path[2] === "headers" && !String(setting.value).includes("${") ? publicValue(setting) : setting.value;
  return {
    state: await stateOf(installation, root, file),
    enables: [
      ...[...file.waiting].map((setting) => `${keyOf(setting.path)} = ${JSON.stringify(shown(setting))}`),
      ...file.parts.flatMap(({ enables }) => enables),
    ],
    hash: await hashOf(file),
  };
}

/** `hash` is that of the files as the person saw them. */
export async function grantTrust(installation: Installation, root: string, hash: string): Promise<TrustState> {
  const now = await trustState(installation, root);
  if (hash !== now.hash) {
    throw new TillerError("conflict", `The config of ${root} changed after it was shown. Review it again.`);
  }
  if (now.state === "nothing_to_trust") return now;
  await (await import("./projects.ts")).updateProject(installation, root, (project) => {
    project.trusted = hash;
  });
  return { ...now, state: "trusted" };
}
