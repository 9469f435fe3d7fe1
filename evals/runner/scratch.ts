import { hostname } from "node:os";
import { removeTemp } from "@tiller/runtime/sandbox/site";
import { OWNER_ONLY_FOLDER } from "@tiller/runtime/session/locations";
import type { Installation } from "@tiller/runtime/session/session";
import { randomId } from "@tiller/runtime/support/ids";
import { mayBeRunning } from "@tiller/runtime/support/liveness";

/**
 * A folder for one task. It lies beside the worktrees, where no rule or tier lets an agent see any workspace but its
 * own. Its name holds its process, so that what a killed run left behind can be told apart and removed.
 */
export async function withScratch<T>({ host, home }: Installation, use: (folder: string) => Promise<T>): Promise<T> {
  const { files, processes, system } = host;
  const parent = `${home}/worktrees/tasks`;
  // Workers on several machines may share a home folder.
  const machine = `_${hostname()}`;
  for (const { name } of (await files.list(parent)) ?? []) {
    const [pid, identity] = name.split("_");
    if (name.endsWith(machine) && !(await mayBeRunning(host, Number(pid), identity)))
      await removeTemp(host, `${parent}/${name}`);
  }
  const folder = `${parent}/${system.pid}_${await processes.identify(system.pid)}_${randomId(4)}${machine}`;
  await files.makeDirectory(folder, OWNER_ONLY_FOLDER);
  try {
    return await use(folder);
  } finally {
    await removeTemp(host, folder);
  }
}
