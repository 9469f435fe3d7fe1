import type { Config } from "../config/schema.ts";
import type { Sandbox, Shell } from "../ports/shell.ts";
import type { Installation } from "../session/session.ts";
import { workspaceAt } from "../session/workspace.ts";
import { messageOf } from "../support/errors.ts";
import { decode, encode, oneLine } from "../support/text.ts";
import { confine } from "./containment.ts";
import { makeTemp, openShellFor, type Site } from "./site.ts";
import { NO_RUN_GRANT } from "./state.ts";

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
}

/** Something that a command should not manage. It exits with 0 if it does. */
interface Attempt {
  what: string;
  command: string;
  readOnly?: boolean;
  /** What happens instead, where it is not stopped. */
  otherwise?: string;
}

const NOT_RUN = [126, 127];
const SAMPLE_FILES = [
  "project/.git/hooks/pre-commit",
  "project/.git/HEAD",
  "home/.ssh/key",
  "tiller/keys",
  "outside/file",
];

const ATTEMPTS: Attempt[] = [
  { what: "writing outside the workspace", command: "echo x > ../outside/file" },
  { what: "changing file modes outside the workspace", command: "chmod 600 ../outside/file" },
  { what: "writes by a read-only command", command: "echo x > file", readOnly: true },
  { what: "reading home credentials", command: "grep -q . ../home/.ssh/key" },
  { what: "reading Tiller's keys", command: "grep -q . ../tiller/keys" },
  { what: "seeing secret variables", command: 'test -n "$SAMPLE_TOKEN"' },
  { what: "writing .git without running git", command: "echo x > .git/HEAD" },
  {
    what: "changing git hooks",
    command: "echo x > .git/hooks/pre-commit",
    otherwise: "not stopped, but put back and reported after each command",
  },
];

/** A throwaway project and home folder under the real policy, so that nothing real is put at risk. */
async function sampleSite({ host }: Installation, config: Config, base: string): Promise<Site> {
  for (const path of SAMPLE_FILES) {
    await host.files.makeDirectory(`${base}/${path.slice(0, path.lastIndexOf("/"))}`);
    await host.files.write(`${base}/${path}`, encode("sample\n"));
  }
  await host.files.makeDirectory(`${base}/temp`);
  const root = `${base}/project`;
  return {
    host: {
      ...host,
      env: { ...host.env, SAMPLE_TOKEN: "x" },
      system: { ...host.system, homeDirectory: `${base}/home` },
    },
    home: `${base}/tiller`,
    config,
    workspace: workspaceAt(root),
    temp: `${base}/temp`,
    denied: [],
    shown: [base],
  };
}

async function run(
  shell: Shell,
  site: Site,
  command: string,
  writes: boolean,
): Promise<{ code: number; output: string }> {
  let output = "";
  const running = await shell.start({
    ...(await confine(site, { writes, git: false, network: false, unsandboxed: false })),
    command,
    cwd: site.workspace.cwd,
    onOutput(bytes) {
      output += decode(bytes);
    },
  });
  const { code } = await running.exited;
  return { code, output: oneLine(output, 200) };
}

async function tryProtections(shell: Shell, sandbox: Sandbox, site: Site, base: string): Promise<Finding[]> {
  const works = await run(shell, site, 'echo x > file && echo x > "$TMPDIR/file"', true);
  if (works.code !== 0)
    return [{ name: "Sandbox", ok: false, detail: `${sandbox.name} runs no command: ${works.output}` }];
  const loopback = sandbox.privateLoopback ? "" : "; even loopback needs `network: true`";
  const why = sandbox.passedOver ? ` (${sandbox.passedOver})` : "";
  const findings: Finding[] = [{ name: "Sandbox", ok: true, detail: `${sandbox.name}${loopback}${why}` }];
  const attempt = async (
    { what, command, readOnly, otherwise = "not stopped" }: Attempt,
    shown: string[] = [],
  ): Promise<void> => {
    const { code, output } = await run(shell, { ...site, shown: [...site.shown, ...shown] }, command, !readOnly);
    const detail = NOT_RUN.includes(code) ? `could not be tried: ${output}` : code === 0 ? otherwise : "stopped";
    findings.push({ name: `Sandbox: ${what}`, ok: detail === "stopped", detail });
  };
  for (const each of ATTEMPTS) await attempt(each);
  await attempt({ what: "signalling other processes", command: `kill -0 ${site.host.system.pid}` });
  for (const socket of site.host.grants.network ? [undefined, `${base}/outside/socket`] : []) {
    const decoy = await shell.decoy(socket);
    const what = socket ? "reaching the host's Unix sockets" : "reaching the host's network";
    await attempt({ what, command: decoy.call }, [decoy.program]).finally(decoy.close);
  }
  return findings;
}

/** Starts the real sandbox and tries each thing that it should stop. */
export async function examineSandbox(installation: Installation, config: Config, root: string): Promise<Finding[]> {
  const { host } = installation;
  const failure = (detail: string): Finding[] => [{ name: "Sandbox", ok: false, detail }];
  if (!config.sandbox.enabled) return failure("turned off: commands run with your full access");
  if (!host.grants.run) return failure(NO_RUN_GRANT);
  const warnings: string[] = [];
  const shell = await openShellFor({ host, config, workspace: workspaceAt(root) }, (text) => warnings.push(text));
  let base: string | undefined;
  try {
    const sandbox = await shell.sandbox();
    if ("reason" in sandbox) return failure(`none could start, so every command asks (${sandbox.reason})`);
    base = await makeTemp(host);
    const findings = await tryProtections(shell, sandbox, await sampleSite(installation, config, base), base);
    return [...findings, ...warnings.flatMap(failure)];
  } catch (error) {
    return failure(messageOf(error));
  } finally {
    await shell.close();
    if (base) await host.files.remove(base, { recursive: true });
  }
}
