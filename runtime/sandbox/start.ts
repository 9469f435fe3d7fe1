import type { Child, Exit, SpawnRequest } from "../ports/processes.ts";
import type { RunningCommand, Sandbox, Shell, Surroundings } from "../ports/shell.ts";
import type { Session } from "../session/session.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { isWithin } from "../support/paths.ts";
import { encode } from "../support/text.ts";
import type { CommandAccess } from "../tools/tool.ts";
import { confine } from "./containment.ts";
import { commandEnvironment } from "./environment.ts";
import { sandboxOf, uncheckedBecause } from "./state.ts";

interface Granted {
  command: string;
  access: CommandAccess;
}

/** What one program gets beyond the others. */
interface Extras {
  env?: Record<string, string>;
  /** Paths in hidden folders that it may read. */
  shown?: readonly string[];
}

/** Where a command runs, and what must follow it. */
interface Stage {
  surroundings: Surroundings;
  before(): Promise<unknown>;
  after(): Promise<unknown>;
}

/** Passes on what the guard did, or failed to do. */
type Report = (check: Promise<string | undefined>) => Promise<void>;

const nothing = async (): Promise<void> => undefined;
const UNMARKED = { before: nothing, after: nothing };

function reporter(session: Session, onOutput: (bytes: Uint8Array) => void): Report {
  return async (check) => {
    const text = await check.catch(uncheckedBecause);
    if (!text) return;
    onOutput(encode(`\n${text}\n`));
    await sandboxOf(session).warn(text);
  };
}

function unconfined(session: Session, report: Report): Stage {
  const { guard } = sandboxOf(session);
  return {
    surroundings: { env: { ...commandEnvironment(session), ...session.workspace.copy?.env }, containment: undefined },
    before: () => report(guard.check()),
    after: () => guard.accept(),
  };
}

async function marking(
  session: Session,
  shell: Shell,
  denied: readonly string[],
): Promise<Omit<Stage, "surroundings">> {
  const files = (await import("./denied-files.ts")).deniedFilesOf(session);
  const warn = (error: unknown): Promise<void> =>
    sandboxOf(session).warn(
      `The skip-worktree marks that keep git from denied files could not be updated (${messageOf(error)}). ` +
        "`git ls-files -t` shows any that are left as S.",
    );
  let entered = false;
  return {
    before() {
      entered = true;
      return files.enter(shell, denied).catch(warn);
    },
    after: async () => entered && files.leave().catch(warn),
  };
}

async function confined(
  session: Session,
  access: CommandAccess,
  sandbox: Sandbox,
  report: Report,
  shown: readonly string[],
): Promise<Stage> {
  const state = sandboxOf(session);
  const site = await state.site();
  const { controls, closedStores, ...surroundings } = await confine(
    { ...site, shown: [...site.shown, ...shown] },
    access,
    access.writes ? await state.guard.nestedRepositories() : [],
  );
  const shell = await state.shell();
  const marks = access.readsIndex && site.denied.length > 0 ? await marking(session, shell, site.denied) : UNMARKED;
  if (!access.writes) return { surroundings, ...marks };
  const sealed = sandbox.enforcesReadOnly ? closedStores : [];
  const exposed = controls.filter((path) => !sealed.some((store) => isWithin(store, path)));
  return {
    surroundings,
    async before() {
      await state.guard.enter(shell, controls, exposed, sandbox.enforcesReadOnly);
      await marks.before();
    },
    async after() {
      await report(state.guard.leave());
      await marks.after();
      state.planSearch();
    },
  };
}

async function launch<Started extends { exited: Promise<Exit> }>(
  session: Session,
  access: CommandAccess,
  report: Report,
  start: (shell: Shell, surroundings: Surroundings) => Promise<Started>,
  shown: readonly string[] = [],
): Promise<Started> {
  if (access.network && !session.host.grants.network) {
    throw new TillerError("forbidden", "The network is off: Deno needs --allow-net.");
  }
  const state = sandboxOf(session);
  const sandbox = session.config.sandbox.enabled && !access.unsandboxed && (await state.sandbox());
  const stage =
    sandbox && "name" in sandbox
      ? await confined(session, access, sandbox, report, shown)
      : unconfined(session, report);
  try {
    await stage.before();
    const started = await start(await state.shell(), stage.surroundings);
    const exited = started.exited.finally(stage.after);
    state.track(exited);
    return { ...started, exited };
  } catch (error) {
    await stage.after();
    throw error;
  }
}

/** Starts a command that policy has let through. With no sandbox, policy has asked a person about it. */
export function startCommand(
  session: Session,
  { command, access, onOutput }: Granted & { onOutput(bytes: Uint8Array): void },
): Promise<RunningCommand> {
  return launch(session, access, reporter(session, onOutput), (shell, surroundings) =>
    shell.start({ ...surroundings, command, cwd: session.workspace.cwd, onOutput }),
  );
}

/** The same for a program that Tiller converses with. It runs in the workspace's root until the session closes. */
export function startPiped(
  session: Session,
  { command, access, onStdout, onStderr, env, shown }: Granted & Extras & Pick<SpawnRequest, "onStdout" | "onStderr">,
): Promise<Child> {
  return launch(
    session,
    access,
    reporter(session, onStderr),
    (shell, surroundings) =>
      shell.startPiped({
        ...surroundings,
        env: { ...surroundings.env, ...env },
        command,
        cwd: session.workspace.root,
        onStdout,
        onStderr,
      }),
    shown,
  );
}
