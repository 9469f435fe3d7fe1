import { createRequire } from "node:module";
import { arch, platform } from "node:process";
import type { Host } from "@tiller/runtime/ports/host";
import type { Search } from "@tiller/runtime/ports/search";
import { codeOf } from "@tiller/runtime/support/errors";
import { sortByPath } from "./engine.ts";
import { searchable } from "./ignore-files.ts";
import { ripgrepEngine } from "./ripgrep.ts";

/** The package's own entry point is an ES module, which Node 20 cannot require. */
function findRipgrep(): string | undefined {
  try {
    const wrapper = createRequire(import.meta.url).resolve("@vscode/ripgrep");
    const binary = platform === "win32" ? "rg.exe" : "rg";
    return createRequire(wrapper).resolve(`@vscode/ripgrep-${platform}-${arch}/bin/${binary}`);
  } catch (error) {
    if (codeOf(error) === "MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}

export async function openSearch(host: Host): Promise<Search> {
  const program = host.grants.run ? findRipgrep() : undefined;
  const engine = program ? ripgrepEngine(host, program) : (await import("./in-process.ts")).inProcessEngine(host);
  return {
    engine: program ? "ripgrep" : "built-in",
    async listFiles(root, signal, start = root, include = () => true) {
      const allowed = searchable(host.files, root);
      const paths: string[] = [];
      for (const path of await engine.files({ root, start }, signal)) {
        if (include(path) && (await allowed(path))) paths.push(path);
      }
      return sortByPath(paths, (path) => path);
    },
    listFolders: async (root, signal) => (await import("./in-process.ts")).listFolders(host, root, signal),
    findLines(query, signal) {
      const allowed = searchable(host.files, query.root);
      return engine.lines(query, async (path) => query.include(path) && allowed(path), signal);
    },
  };
}
