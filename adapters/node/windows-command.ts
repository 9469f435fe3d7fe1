import { win32 } from "node:path";
import type { SpawnRequest } from "@tiller/runtime/ports/processes";

interface WindowsCommand {
  program: string;
  args: readonly string[];
  /** The arguments are quoted already, for cmd.exe, whose rules are its own. */
  verbatim: boolean;
}

type Request = Pick<SpawnRequest, "program" | "args" | "cwd" | "env">;

const EXTENSIONS = [".com", ".exe", ".bat", ".cmd"];

const failure = (code: string, message: string): Error => Object.assign(new Error(message), { code });

/** Names ignore case there. */
function variable({ env }: Request, name: string): string | undefined {
  return Object.entries(env).find(([given]) => given.toUpperCase() === name)?.[1] ?? process.env[name];
}

/** Node would look in the project's folder before the PATH, and would not find `npx.cmd` by `npx`. */
function locate(request: Request, exists: (path: string) => boolean): string {
  const { program, cwd } = request;
  const searched = (variable(request, "PATH") ?? "").replaceAll('"', "").split(";").filter(win32.isAbsolute);
  const endings = EXTENSIONS.includes(win32.extname(program).toLowerCase()) ? [""] : EXTENSIONS;
  for (const folder of /[\\/]/.test(program) ? [cwd] : searched) {
    const found = endings.map((ending) => win32.resolve(folder, program + ending)).find(exists);
    if (found) return found;
  }
  throw failure("ENOENT", `spawn ${program} ENOENT`);
}

/** Doubled quotes keep cmd.exe inside the string. An empty slice of `cd` after each percent sign stops it expanding. */
function forBatch(word: string): string {
  if (/[\r\n]/.test(word)) throw failure("EINVAL", "A batch file cannot be given an argument with a line break.");
  const escaped = word.replace(/(\\*)("|$)/g, "$1$1$2$2").replaceAll("%", "%%cd:~,%");
  return `"${escaped}"`;
}

export function windowsCommand(request: Request, exists: (path: string) => boolean): WindowsCommand {
  const program = locate(request, exists);
  const { args } = request;
  const throughCmd = (line: string): WindowsCommand => ({
    program: win32.join(variable(request, "SYSTEMROOT") ?? "C:\\Windows", "System32", "cmd.exe"),
    args: ["/d", "/e:on", "/v:off", "/s", "/c", `"${line}"`],
    verbatim: true,
  });
  if (/\.(?:bat|cmd)$/i.test(program)) return throughCmd([program, ...args].map(forBatch).join(" "));
  const isScript = /\\cmd\.exe$/i.test(program) && args.length === 2 && /^[-/]c$/i.test(args[0] ?? "");
  return isScript ? throughCmd(args[1] ?? "") : { program, args, verbatim: false };
}
