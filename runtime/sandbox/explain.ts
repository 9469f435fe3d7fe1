import type { Sandbox } from "../ports/shell.ts";
import type { Session } from "../session/session.ts";
import type { CommandAccess } from "../tools/tool.ts";
import { hasNetwork } from "./containment.ts";
import { sandboxOf } from "./state.ts";

const REFUSED =
  /read-only file system|EROFS|permission denied|EACCES|not permitted|EPERM|resource busy|EBUSY|temporary object directory/i;
const REMOTE =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|(?:could ?n[o']t|unable to) resolve|name resolution|name or service not known|nodename nor servname|dial (?:tcp|udp)|proxyconnect|ProxyError|NewConnectionError/i;
const LOCAL = /connection refused|ECONNREFUSED|(?:could ?n[o']t|failed to|can't|cannot) connect|\.s\.PGSQL|\.sock\b/i;
const NO_SOCKET = /(?:listen|connect|socket|bind).{0,200}(?:EPERM|not permitted)|PermissionError: \[Errno 1\]/i;
const CREDENTIALS =
  /\(publickey|host key verification|could not read (?:username|password)|gpg failed|failed to sign|unable to locate credentials|gh auth login|docker daemon|docker\.sock|\.ssh\/|\.aws\/|ENEEDAUTH|\bE401\b/i;

const CROSS_DEVICE = /cross-device link|EXDEV/i;
const COVERED_FILE = /unsupported file type|can only add regular files/;

const WAY_OUT = "run it again with `unsandboxed: true`, which asks the user";

function aboutNetwork(session: Session, sandbox: Sandbox, output: string): string | undefined {
  const remote = REMOTE.test(output);
  const local = LOCAL.test(output) || NO_SOCKET.test(output);
  if (!remote && !local) return undefined;
  if (session.config.sandbox.network === "never") {
    return 'it has no network, and the user\'s setting `sandbox.network = "never"` keeps it so.';
  }
  if (!sandbox.privateLoopback) {
    return "it has no network here, not even loopback. If that is the cause, run it again with `network: true`.";
  }
  if (remote) return "it has no network. If that is the cause, run it again with `network: true`.";
  const ask = sandbox.reachesHost ? "ask for its port or socket with the `host_access` tool, or " : "";
  return (
    "its localhost is private: it reaches this session's jobs, and not the user's own servers or proxy. " +
    `If it needs one of those, ${ask}run it again with \`network: true\`.`
  );
}

function aboutFiles(access: CommandAccess, refusals: string): string {
  if (/\.git\/(?:hooks|config)|config file|\.husky|\.tiller\b/.test(refusals)) {
    return `git's hooks and config and .tiller/ are read-only, in nested repositories too. To change or remove them, ${WAY_OUT}.`;
  }
  if (!access.writes) {
    return "the command was classed as read-only, so it could write only $TMPDIR. To write, use a redirection or a script.";
  }
  if (!access.git && /\.git\b/.test(refusals)) {
    return "only a command that names `git` may write .git. Run git directly, or put it in the same command.";
  }
  return `it writes only the workspace, $TMPDIR and package caches, and cannot read credentials or denied paths. If that is the cause, ${WAY_OUT}.`;
}

/** For a failed command: what the sandbox may have blocked, and how to ask for it. */
export async function explainBlock(
  session: Session,
  access: CommandAccess,
  output: string,
): Promise<string | undefined> {
  if (!session.config.sandbox.enabled || access.unsandboxed) return undefined;
  const sandbox = await sandboxOf(session).sandbox();
  if ("reason" in sandbox) return undefined;
  if (COVERED_FILE.test(output)) {
    return "The sandbox covers files that the user has denied reading, and git cannot add one that it neither tracks nor ignores. Name the other paths.";
  }
  if (sandbox.name === "landlock-only" && CROSS_DEVICE.test(output)) {
    return `Before Linux 5.19 this sandbox lets nothing move to another folder. Installing bubblewrap ends that. Meanwhile, ${WAY_OUT}.`;
  }
  const refusals = output.split("\n").filter((line) => REFUSED.test(line));
  const cause = CREDENTIALS.test(output)
    ? `the user's credentials, agents and Docker are out of reach. If it needs them, ${WAY_OUT}.`
    : ((hasNetwork(session, access) ? undefined : aboutNetwork(session, sandbox, output)) ??
      (refusals.length > 0 ? aboutFiles(access, refusals.join("\n")) : undefined));
  return cause && `This ran in the sandbox, where ${cause}`;
}
