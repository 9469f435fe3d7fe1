import type { Host } from "../ports/host.ts";
import { TillerError } from "./errors.ts";
import { uniqueName } from "./ids.ts";
import { mayBeRunning } from "./liveness.ts";

// A lock is a folder of claims, each named for its process. A claimant adds its own and then looks
// for others, so two can both withdraw but never both win. A dead process's claim counts for nothing,
// which frees the lock the moment its holder is killed.

export type Release = () => Promise<void>;

export const LOCK_PATIENCE_MS = 30_000;

/** The ids of the live processes that claim the lock, apart from the claim named `own`. */
export async function lockHolders(host: Host, folder: string, own?: string): Promise<number[]> {
  const { files } = host;
  const holders: number[] = [];
  for (const { name } of (await files.list(folder)) ?? []) {
    if (name === own) continue;
    const [pid, identity] = name.split("_");
    if (await mayBeRunning(host, Number(pid), identity)) holders.push(Number(pid));
    else if (own) await files.remove(`${folder}/${name}`);
  }
  return holders;
}

/** Undefined when the lock stays taken for `patienceMs`. */
export async function tryLock(host: Host, folder: string, patienceMs: number): Promise<Release | undefined> {
  const { files, processes, system, clock } = host;
  const name = `${system.pid}_${await processes.identify(system.pid)}_${uniqueName(4)}`;
  const release = (): Promise<void> => files.remove(`${folder}/${name}`);
  const deadline = clock.now() + patienceMs;
  await files.makeDirectory(folder, 0o700);
  for (let attempt = 1; ; attempt++) {
    await files.append(`${folder}/${name}`, new Uint8Array());
    if ((await lockHolders(host, folder, name)).length === 0) return release;
    await release();
    if (clock.now() >= deadline) return undefined;
    await clock.sleep(1 + Math.random() * Math.min(attempt * 4, 40));
  }
}

export async function heldTooLong(host: Host, folder: string): Promise<TillerError> {
  const holders = (await lockHolders(host, folder)).join(", ");
  return new TillerError(
    "busy",
    `Process ${holders} has held ${folder} for too long. Wait for it, or remove that folder if the process is gone.`,
  );
}

export async function withLock<T>(
  host: Host,
  folder: string,
  work: () => Promise<T>,
  patienceMs = LOCK_PATIENCE_MS,
): Promise<T> {
  const release = await tryLock(host, folder, patienceMs);
  if (!release) throw await heldTooLong(host, folder);
  try {
    return await work();
  } finally {
    await release();
  }
}
