import { homedir, tmpdir } from "node:os";
import type { Host } from "@tiller/runtime/ports/host";
import type { Environment } from "@tiller/runtime/ports/processes";
import { normalize } from "@tiller/runtime/support/path-syntax";
import { assembleHost } from "../shared/assemble.ts";
import { createFetch } from "./fetch.ts";
import { nodeFiles } from "./files.ts";
import { nodeProcesses, platform } from "./processes.ts";

export interface HostOptions {
  assetDirectory: string;
  /** The process's own by default. */
  env?: Environment;
}

export function createNodeHost({ assetDirectory, env = { ...process.env } as Environment }: HostOptions): Host {
  // For what is started past the ports, such as an editor: Windows would take it from the project's folder first.
  if (platform === "windows") process.env.NoDefaultCurrentDirectoryInExePath = "1";
  return assembleHost({
    env,
    system: {
      platform,
      runtime: "node",
      pid: process.pid,
      homeDirectory: normalize(env.HOME || homedir()),
      tempDirectory: normalize(env.TMPDIR || tmpdir()),
      assetDirectory,
    },
    grants: { run: true, network: true, canWrite: () => true },
    files: nodeFiles,
    processes: nodeProcesses,
    fetch: createFetch(env),
  });
}
