import { isAbsolute } from "pathe";
import { searchPath } from "../../sandbox/places.ts";
import type { Session } from "../../session/session.ts";
import { resolve } from "../../support/path-syntax.ts";
import { quote } from "../../support/text.ts";
import { extensionOf, extensionsOf } from "../index/grammars.ts";
import { lookAt } from "../look.ts";
import { KNOWN, NATIVE_TYPESCRIPT } from "./known.ts";

const PROJECT_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin"];
const HOME_FOLDERS = ["go/bin", ".cargo/bin", ".local/bin"];

export interface ServerSpec {
  language: string;
  command: string;
  extensions: string[];
  options: Record<string, unknown> | undefined;
}

export function languagesOf({ config }: Session): string[] {
  return [...new Set([...Object.keys(config.lsp.servers), ...Object.keys(KNOWN)])];
}

function extensionsFor({ config }: Session, language: string): string[] {
  const configured = config.lsp.servers[language]?.extensions?.map((name) => name.replace(/^\./, "").toLowerCase());
  return configured ?? extensionsOf(...(KNOWN[language]?.grammars ?? []));
}

export function languageOf(session: Session, path: string): string | undefined {
  return languagesOf(session).find((language) => extensionsFor(session, language).includes(extensionOf(path)));
}

async function installedCommand({ host, workspace }: Session, language: string): Promise<string | undefined> {
  const exists = async (path: string): Promise<boolean> => !!(await lookAt(host.files, resolve(workspace.root, path)));
  if (language === "typescript" && (await exists("node_modules/.bin/tsc"))) {
    const compiler = "node_modules/typescript";
    if ((await exists(compiler)) && !(await exists(`${compiler}/lib/tsserver.js`))) return NATIVE_TYPESCRIPT;
  }
  const onPath = searchPath(host).filter((folder) => isAbsolute(folder));
  const inHome = HOME_FOLDERS.map((folder) => `${host.system.homeDirectory}/${folder}`);
  for (const command of KNOWN[language]?.commands ?? []) {
    const [program = "", ...args] = command.split(" ");
    for (const folder of [...PROJECT_FOLDERS, ...onPath, ...inHome]) {
      if (!(await exists(`${folder}/${program}`))) continue;
      return onPath.includes(folder) ? command : [quote(`${folder}/${program}`), ...args].join(" ");
    }
  }
  return undefined;
}

/** The configured server, or else an installed one. The project's own copy comes before the machine's. */
export async function findServer(session: Session, language: string): Promise<ServerSpec | undefined> {
  const configured = session.config.lsp.servers[language];
  const command = configured?.command ?? (await installedCommand(session, language));
  if (!command) return undefined;
  return { language, command, extensions: extensionsFor(session, language), options: configured?.options };
}
