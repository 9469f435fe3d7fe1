import type { Host } from "@tiller/runtime/ports/host";
import type { Child, Environment, SpawnRequest } from "@tiller/runtime/ports/processes";
import type { PipedRequest, Shell, ShellOptions } from "@tiller/runtime/ports/shell";

const NO_SANDBOX = "native Windows has no sandbox; run Tiller in WSL 2 to get one";

const PRELUDE = [
  "$ProgressPreference = 'SilentlyContinue'",
  "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)",
  // Windows PowerShell would write UTF-16 with `>`, and read UTF-8 as the system's code page.
  "$PSDefaultParameterValues['Out-File:Encoding'] = $PSDefaultParameterValues['*-Content:Encoding'] = 'utf8'",
  // Left alone, PowerShell would exit with 1 for any failure.
  "$tillerScript = $env:TILLER_COMMAND + [char]10 + 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }'",
  "$env:TILLER_COMMAND = $null",
  ". ([ScriptBlock]::Create($tillerScript))",
].join("; ");

/** A variable needs no quoting. With -EncodedCommand, Windows PowerShell would print errors as XML. */
export function shellCommand(program: string, command: string, env: Environment): Pick<SpawnRequest, "args" | "env"> {
  if (!/(powershell|pwsh)(\.exe)?$/i.test(program)) return { args: ["-c", command], env };
  // Each edition finds its own modules, and cannot load those that the other's terminal names.
  const kept = Object.entries(env).filter(([name]) => !/^PSModulePath$/i.test(name));
  return {
    // By default Windows runs no script, and `npm` is one.
    args: ["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "RemoteSigned", "-Command", PRELUDE],
    env: { ...Object.fromEntries(kept), TILLER_COMMAND: command },
  };
}

export function openWindowsShell(host: Host, options: ShellOptions): Shell {
  // By its full path, since Windows looks in the project's folder first.
  const windows = host.env.SystemRoot ?? host.env.SYSTEMROOT ?? "C:/Windows";
  const program = options.program ?? `${windows}/System32/WindowsPowerShell/v1.0/powershell.exe`;
  const nothingToDo = async (): Promise<void> => undefined;
  const running = new Set<Child>();
  const spawn = async ({ command, containment, ...request }: PipedRequest, input: boolean): Promise<Child> => {
    if (containment) throw new Error(NO_SANDBOX);
    const child = await host.processes.spawn({
      ...request,
      program,
      ...shellCommand(program, command, request.env),
      input,
    });
    running.add(child);
    void child.exited.then(() => running.delete(child));
    return child;
  };
  return {
    sandbox: async () => ({ reason: NO_SANDBOX }),
    decoy: () => Promise.reject(new Error(NO_SANDBOX)),
    prepare: nothingToDo,
    putBackAfterDeath: () => undefined,
    startPiped: (request) => spawn(request, true),
    async start({ onOutput, ...request }) {
      const { exited, kill } = await spawn({ ...request, onStdout: onOutput, onStderr: onOutput }, false);
      return { exited, kill, forwardPorts: nothingToDo };
    },
    async close() {
      for (const child of running) child.kill();
    },
  };
}
