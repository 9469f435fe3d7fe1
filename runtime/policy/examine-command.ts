import { sandboxOf } from "../sandbox/state.ts";
import { sandboxStatus } from "../sandbox/status.ts";
import type { Session } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { nameOf } from "../support/paths.ts";
import type { CommandAccess, Effect } from "../tools/tool.ts";
import type { Findings } from "./authorize.ts";
import { refused } from "./concerns.ts";
import { accessFor, type CommandFacts, judgeCommand, unallowedDangers } from "./judge-command.ts";
import { namedTargets } from "./named-targets.ts";
import { addsMarker, noteKeysIn, noteSecretsIn } from "./redact.ts";
import type { Scope } from "./scope.ts";

import { analyse } from "./shell/analyse.ts";
import type { Invocation } from "./shell/model.ts";
import { list } from "./shell/options.ts";
import { SHELLS } from "./shell/wrappers.ts";

const MOST_PREVIEWS = 4;
const MOST_FOLDERS = 200;
const MOST_KEY_FILES = 100;
const PLAIN_UTILITIES = list("cd echo printf cat ls head tail sed tee cp mv rm ln mkdir rmdir touch truncate chmod");

/** A monorepo's packages have dotenv files of their own. Looks two levels down, once, before a program can print one. */
async function watchPackages(session: Session): Promise<void> {
  const { files } = session.host;
  const subfolders = async (folder: string): Promise<string[]> =>
    ((await unlessUnreachable(files.list(folder))) ?? [])
      .filter(({ name, kind }) => kind === "directory" && !/^\.|^node_modules$/.test(name))
      .slice(0, MOST_FOLDERS)
      .map(({ name }) => `${folder}/${name}`);
  const top = await subfolders(session.workspace.root);
  for (const folder of [...top, ...(await Promise.all(top.map(subfolders))).flat()].slice(0, MOST_FOLDERS))
    for (const name of [".env", ".env.local"])
      if (await unlessUnreachable(files.info(`${folder}/${name}`))) await noteSecretsIn(session, `${folder}/${name}`);
}

/** Gathers the facts about a command, and has them judged. */
export async function examineCommand(
  session: Session,
  scope: Scope,
  { command, network, unsandboxed, background }: Extract<Effect, { kind: "command" }>,
  byUser: boolean,
): Promise<Findings & { onlyReads: boolean }> {
  const { host, config, workspace } = session;
  const analysis = analyse(command, { cwd: workspace.cwd, home: host.system.homeDirectory, env: host.env });
  const shell = config.shell.program ?? (host.system.platform === "windows" ? "PowerShell" : "sh");
  if (!SHELLS.includes(nameOf(shell))) analysis.doubts.add(`Tiller does not know the syntax of ${shell}.`);
  const { targets, replaced } = await namedTargets(host.files, analysis);
  for (const { real } of targets) await noteSecretsIn(session, real);
  const printed = targets.filter(({ kind, size, isFolder }) => kind === "read" && size && !isFolder);
  for (const { real } of printed.slice(0, MOST_KEY_FILES)) await noteKeysIn(session, real);
  await session.service(watchPackages);

  const { backend } = await sandboxStatus(session);
  const sandbox = backend === "none" || backend === "off" ? backend : "on";
  const atStake = new Map<Invocation, string>();
  const facts: CommandFacts = {
    analysis,
    targets,
    network,
    unsandboxed,
    sandbox,
    networkSetting: config.sandbox.network,
    atStake,
  };
  const programs = analysis.invocations.map(({ forms: [[program]] }) => program?.text ?? "");
  const isPlain = analysis.doubts.size === 0 && programs.every((name) => PLAIN_UTILITIES.includes(name));
  const access: CommandAccess = {
    ...accessFor(facts),
    readsIndex: !background && programs.some((name) => nameOf(name) === "git"),
    plainWrites: isPlain ? targets.filter(({ kind }) => kind !== "read").map(({ real }) => real) : undefined,
  };
  // It may print files that it does not name. A command that writes in the sandbox gets a walk as it starts.
  if (!isPlain && !(access.writes && sandbox === "on" && !unsandboxed)) await sandboxOf(session).guard.walked();
  const onlyReads = !accessFor({ ...facts, sandbox: "on", unsandboxed: false }).writes;
  if (byUser) return { concerns: [], access, replaced: [], onlyReads };

  // With no sandbox nothing runs unasked, not even a preview.
  for (const part of sandbox === "none" ? [] : unallowedDangers(scope, analysis).slice(0, MOST_PREVIEWS))
    atStake.set(part, await (await import("./at-stake.ts")).describeStake(session, part));
  const concerns = judgeCommand(scope, facts);
  if (addsMarker("", command) && analysis.paths.some(({ kind }) => kind === "write"))
    concerns.push(refused("It would write a redaction marker in place of a secret. Leave that line as it is."));
  return { concerns, access, replaced, onlyReads };
}
