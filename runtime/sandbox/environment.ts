import type { Config } from "../config/schema.ts";
import { isSecretVariable } from "../policy/secret-names.ts";
import type { Environment } from "../ports/processes.ts";
import { GIT_OVERRIDES } from "../session/git.ts";
import { nameOf } from "../support/paths.ts";
import type { Site } from "./site.ts";

/** Nobody is there to page, edit or type a password. Git takes its text as offered, so a rebase can continue. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  GH_PAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_MERGE_AUTOEDIT: "no",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  GH_PROMPT_DISABLED: "1",
  PIP_NO_INPUT: "1",
  DEBIAN_FRONTEND: "noninteractive",
  TERM: "dumb",
  NO_COLOR: "1",
};

const NEVER_PASSED = /^(SSH_ASKPASS|SUDO_ASKPASS|GPG_TTY|SSH_TTY|FORCE_COLOR|CLICOLOR_FORCE|PWD|OLDPWD|_)$/;

/** Addresses of host services that the sandbox cannot reach. Programs cope better without them. */
const HOST_SERVICES = /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(WAYLAND_)?DISPLAY|XDG_RUNTIME_DIR|TMUX|XAUTHORITY)$/;

/** Judging every name is a good part of what a command costs. */
const byConfig = new WeakMap<Config, { source: Environment; env: Environment }>();

export function commandEnvironment({ host, config }: Pick<Site, "host" | "config">): Environment {
  const known = byConfig.get(config);
  if (known?.source === host.env) return known.env;
  const ownKeys = [config, ...Object.values(config.providers)].map(({ api_key_env }) => api_key_env);
  const passes = (name: string): boolean =>
    config.sandbox.env.includes(name) ||
    !(NEVER_PASSED.test(name) || GIT_OVERRIDES.test(name) || isSecretVariable(name) || ownKeys.includes(name));
  const env = { ...Object.fromEntries(Object.entries(host.env).filter(([name]) => passes(name))), ...UNATTENDED };
  byConfig.set(config, { source: host.env, env });
  return env;
}

export function sandboxEnvironment(site: Site, network: boolean): Record<string, string> {
  const env = Object.fromEntries(
    Object.entries(commandEnvironment(site)).filter(([name]) => !HOST_SERVICES.test(name)),
  );
  // A proxy could not find the sandbox's own loopback.
  if (!network && Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) {
    env.NO_PROXY = env.no_proxy = [env.no_proxy ?? env.NO_PROXY, "localhost,127.0.0.1,::1"].filter(Boolean).join(",");
  }
  // Even headless, Chromium must write its settings folder, and the user's own is hidden.
  env.CHROME_CONFIG_HOME = `${site.temp}/.config`;
  // zsh keeps here-documents by this prefix, and macOS's own programs, mktemp and git among them, ignore TMPDIR.
  env.TMPPREFIX = `${site.temp}/zsh`;
  if (site.host.system.platform === "darwin") env.DIRHELPER_USER_DIR_SUFFIX = nameOf(site.temp);
  return { ...env, ...site.workspace.copy?.env, TMPDIR: site.temp, TMP: site.temp, TEMP: site.temp };
}
