import type { CheckpointOptions } from "@tiller/runtime/ports/checkpoints";
import type { Host } from "@tiller/runtime/ports/host";
import { withLock } from "@tiller/runtime/support/lock";
import { simpleGit } from "simple-git";

const TRACE = /^\S+ \S+ +trace: .*$/gm;

interface GitRequest {
  args: string[];
  /** Must not be empty: simple-git would leave the pipe open. */
  input?: Buffer | string;
  env?: Record<string, string>;
}

/** Every call is a bounded piece of work that ends by itself, so none lingers after Tiller is killed. */
export type Git = (request: GitRequest) => Promise<Buffer>;

/** Git on the store alone, deaf to the user's configuration. Undefined when no git works. */
export async function connectGit(
  host: Host,
  { directory, path: PATH, signal }: CheckpointOptions,
): Promise<Git | undefined> {
  const { SystemRoot = "" } = host.env;
  const baseEnv = {
    PATH,
    SystemRoot,
    // Given none, Git for Windows would work out the user's home folder and read the config there.
    HOME: directory,
    GIT_DIR: directory,
    GIT_CONFIG_NOSYSTEM: "1",
    // Blobs are written without git too, and every version of git must be able to open the store.
    GIT_DEFAULT_HASH: "sha1",
    GIT_DEFAULT_REF_FORMAT: "files",
    // Without the trace, simple-git waits 50 ms after every command that prints nothing.
    GIT_TRACE: "1",
  };

  const git: Git = async ({ args, input, env }) => {
    signal.throwIfAborted();
    const output: Buffer[] = [];
    const fullEnv = { ...baseEnv, ...env };
    await simpleGit({
      baseDir: directory,
      abort: signal,
      allowEnvironment: Object.keys(fullEnv),
      config: ["core.compression=1"],
      completion: { onClose: true, onExit: false },
      unsafe: { allowUnsafeTemplateDir: true },
      input: () => input,
      // Left to itself, simple-git takes a git that a signal ended for one that succeeded.
      errors(error, { exitCode, stdErr }) {
        if (exitCode === 0) return error;
        const said = Buffer.concat(stdErr).toString().replace(TRACE, "").trim();
        return new Error(`git ${args[0]}: ${said || "ended by a signal"}`);
      },
    })
      .env(fullEnv)
      .outputHandler((_command, stdout) => stdout.on("data", (chunk: Buffer) => output.push(chunk)))
      .raw(args);
    return Buffer.concat(output);
  };

  // A Mac with no developer tools has a `git` that only fails.
  const [version] = await Promise.allSettled([git({ args: ["version"] })]);
  signal.throwIfAborted();
  if (version.status === "rejected") return undefined;
  const made = `${directory}/made`;
  if (!(await host.files.info(made))) {
    await withLock(host, `${directory}/init-lock`, async () => {
      // A killed `init` leaves these behind, and the next would refuse to run.
      for (const name of ["HEAD.lock", "config.lock"]) await host.files.remove(`${directory}/${name}`);
      await git({ args: ["init", "--bare", "--template="] });
      await host.files.append(made, new Uint8Array());
    });
  }
  return git;
}
