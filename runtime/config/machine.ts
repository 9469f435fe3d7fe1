import type { Host } from "../ports/host.ts";
import type { Finding } from "../protocol/setup.ts";
import { openShellFor } from "../sandbox/site.ts";
import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import { runGit } from "../session/run-git.ts";
import type { Installation } from "../session/session.ts";
import { workspaceAt } from "../session/workspace.ts";
import { stopOnAbort } from "../support/abort.ts";
import { codeOf } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import { decode, oneLine, quote } from "../support/text.ts";
import type { Config } from "./schema.ts";
import { publicUrl } from "./secrets.ts";

// What `doctor` finds out about the machine.

export type Verdict = [status: Finding["status"], detail: string];

const PATIENCE_MS = 20_000;
const NEED_GIT = "Reviews and worktrees need git";
const GROUP_AND_OTHERS = 0o077;

export async function checkGit(host: Host, root: string): Promise<Verdict> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const git = await runGit(host, workspaceAt(root), { args: ["--version"], signal });
    if (git.code !== 0) return ["fail", oneLine(git.stderr, 200)];
    const [, major, minor] = /(\d+)\.(\d+)/.exec(git.stdout) ?? [];
    const isOld = Number(major) * 1000 + Number(minor) < 2024;
    return isOld ? ["warn", `${git.stdout.trim()}. ${NEED_GIT} 2.24 or newer.`] : ["ok", git.stdout.trim()];
  } catch (error) {
    if (codeOf(error) === "ENOENT")
      return ["fail", `Not found. ${NEED_GIT}, and checkpoints are slower without it. Install it.`];
    throw error;
  }
}

export async function checkSearch(host: Host): Promise<Verdict> {
  const search = await host.openSearch();
  await search.listFiles(host.system.assetDirectory, AbortSignal.timeout(PATIENCE_MS));
  if (search.engine === "ripgrep") return ["ok", "The bundled copy runs"];
  return ["warn", "Not found, so search is slower. Install Tiller again with its optional dependencies."];
}

export async function checkShell(host: Host, config: Config, root: string): Promise<Verdict> {
  const said: string[] = [];
  const workspace = workspaceAt(root);
  const shell = await openShellFor({ host, config, workspace }, (warning) => said.push(warning));
  try {
    const onOutput = (bytes: Uint8Array): void => void said.push(decode(bytes));
    const command = await shell.start({
      command: "exit 0",
      cwd: root,
      env: host.env,
      containment: undefined,
      onOutput,
    });
    const { code } = await stopOnAbort(command.exited, AbortSignal.timeout(PATIENCE_MS), () => command.kill());
    const name = config.shell.program ?? "The default shell";
    if (code === 0) return ["ok", `${name} runs commands`];
    return ["fail", `${name} exited with ${code}. Check shell.program. ${oneLine(said.join(""), 200)}`];
  } finally {
    await shell.close();
  }
}

export async function checkHome({ host: { files, system }, home }: Installation): Promise<Verdict> {
  await files.makeDirectory(home, OWNER_ONLY_FOLDER);
  const probe = `${home}/doctor-${randomId(4)}`;
  await files.append(probe, new Uint8Array());
  await files.remove(probe);
  if (system.platform === "windows") return ["ok", home];
  const isOpen = async (path: string): Promise<boolean> =>
    (((await files.info(await files.realPath(path)))?.mode ?? 0) & GROUP_AND_OTHERS) !== 0;
  const keys = `${home}/keys.json`;
  if (await isOpen(keys)) return ["fail", `Your keys are not owner-only. Run: chmod 600 ${quote(keys)}`];
  if (await isOpen(home)) return ["warn", `Other users can look inside it. Run: chmod 700 ${quote(home)}`];
  return ["ok", `${home} is writable and owner-only`];
}

export async function checkProxy({ env, files }: Host): Promise<Verdict> {
  const lines: string[] = [];
  for (const name of ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"]) {
    const proxy = env[name];
    if (!proxy) continue;
    if (!URL.canParse(proxy.includes("://") ? proxy : `http://${proxy}`)) return ["fail", `${name} is not a URL`];
    lines.push(`${name}=${publicUrl(proxy)}`);
  }
  const exceptions = env.no_proxy || env.NO_PROXY;
  if (lines.length === 0) lines.push("None");
  else if (exceptions) lines.push(`except for ${exceptions}`);
  for (const name of ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"]) {
    const path = env[name];
    if (!path) continue;
    if (!(await files.info(path))) return ["fail", `${name} names ${path}, which does not exist`];
    lines.push(`certificates from ${path}`);
  }
  return ["ok", lines.join("\n")];
}
