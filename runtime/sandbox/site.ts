import type { Config } from "../config/schema.ts";
import type { Host } from "../ports/host.ts";
import type { Shell } from "../ports/shell.ts";
import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Installation, Workspace } from "../session/session.ts";
import { writableRoots } from "../session/workspace.ts";
import { capture } from "../support/capture.ts";
import { randomId } from "../support/ids.ts";

/** All that the policy depends on, besides what a command was granted. */
export interface Site extends Installation {
  config: Config;
  workspace: Workspace;
  temp: string;
  /** Further paths to hide. */
  denied: readonly string[];
  /** Paths in hidden folders that commands may read. */
  shown: readonly string[];
}

export async function makeTemp({ files, system }: Host): Promise<string> {
  const temp = `${await files.realPath(system.tempDirectory)}/tiller-${randomId(6)}`;
  await files.makeDirectory(temp, OWNER_ONLY_FOLDER);
  return temp;
}

export async function removeTemp(host: Host, temp: string): Promise<void> {
  try {
    await host.files.remove(temp, { recursive: true });
  } catch {
    // Go and others leave folders that even their owner may not write.
    await capture(host, { program: "/bin/chmod", args: ["-R", "u+rwX", temp], cwd: "/" });
    await host.files.remove(temp, { recursive: true });
  }
}

export function openShellFor(
  { host, config, workspace }: Pick<Site, "host" | "config" | "workspace">,
  onWarning: (text: string) => void,
): Promise<Shell> {
  const { backend, docker } = config.sandbox;
  return host.openShell({
    program: config.shell.program,
    backend,
    docker,
    untrusted: writableRoots(workspace),
    onWarning,
  });
}
