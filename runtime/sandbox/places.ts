import { isAbsolute } from "pathe";
import type { Host } from "../ports/host.ts";

const list = (text: string): string[] => text.trim().split(/\s*\n\s*|, /);

const CREDENTIALS = list(`
  .ssh, .gnupg, .aws, .azure, .kube, .docker, .oci, .netrc, .git-credentials, .git-credential-cache, .pgpass, .my.cnf
  .pypirc, .password-store, .vault-token, .terraform.d/credentials.tfrc.json, .gem/credentials, .s3cfg, .boto
  .cargo/credentials, .cargo/credentials.toml, .cache/huggingface/token, .local/share/keyrings, .pki, .Xauthority
  .claude, .claude.json, .codex, .gemini, .pi, .local/share/opencode, .tiller, .mozilla, .thunderbird
  .bash_history, .zsh_history, .psql_history, .mysql_history, .local/share/fish/fish_history`);

const CREDENTIALS_BY_PLATFORM = {
  linux: list("snap/firefox, snap/chromium, snap/thunderbird, .var/app, .local/share/kwalletd"),
  darwin: [
    ...list(".zsh_sessions, .bash_sessions, Library/Keychains, Library/Cookies, Library/Safari, Library/Mail"),
    "Library/Messages",
    ...list("Google/Chrome, Chromium, Firefox, BraveSoftware, Microsoft Edge, Arc, Claude, doctl, sops, glab-cli").map(
      (name) => `Library/Application Support/${name}`,
    ),
  ],
  windows: list(`
    _netrc, AppData/Roaming/GitHub CLI, AppData/Roaming/gcloud, AppData/Roaming/gnupg, AppData/Roaming/Mozilla
    AppData/Roaming/Microsoft/Credentials, AppData/Roaming/Microsoft/Protect, AppData/Roaming/postgresql
    AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine, AppData/Local/Microsoft/Credentials
    AppData/Local/Google/Chrome, AppData/Local/Microsoft/Edge`),
};

const CREDENTIALS_IN_CONFIG = list(`
  gh, glab-cli, hub, gcloud, doctl, op, rclone, sops, git/credentials, github-copilot, containers/auth.json
  google-chrome, chromium, BraveSoftware, microsoft-edge, mozilla`);

const CREDENTIAL_VARIABLES = list(`
  GOOGLE_APPLICATION_CREDENTIALS, AWS_SHARED_CREDENTIALS_FILE, GNUPGHOME, GH_CONFIG_DIR, KUBECONFIG, XAUTHORITY`);

/** /run holds the sockets of the desktop, of Docker and of other services, some of which no table lists. */
const SYSTEM_SECRETS = ["/run", "/etc/shadow", "/etc/gshadow"];

/** Parts of /run that systems need: name servers, and NixOS's programs. */
export const NEEDED_IN_RUN = ["/run/current-system", "/run/opengl-driver", "/run/media"];

/** The first of these variables that holds an absolute path. */
export function setting({ env }: Host, ...names: string[]): string | undefined {
  return names.map((name) => env[name]).find((path) => path && isAbsolute(path));
}

export function credentialPaths(host: Host): string[] {
  const home = host.system.homeDirectory;
  const config = setting(host, "XDG_CONFIG_HOME") ?? `${home}/.config`;
  return [
    ...[...CREDENTIALS, ...CREDENTIALS_BY_PLATFORM[host.system.platform]].map((path) => `${home}/${path}`),
    ...CREDENTIALS_IN_CONFIG.map((path) => `${config}/${path}`),
    ...CREDENTIAL_VARIABLES.flatMap((name) => setting(host, name) ?? []),
    `${setting(host, "CARGO_HOME") ?? `${home}/.cargo`}/credentials.toml`,
    ...SYSTEM_SECRETS,
  ];
}

export function searchPath({ env }: Host): string[] {
  return (env.PATH ?? "").split(":").filter((folder) => isAbsolute(folder));
}
