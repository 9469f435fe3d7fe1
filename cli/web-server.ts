import type { Installation } from "@tiller/runtime/session/session";
import { writePrivate } from "@tiller/runtime/support/files";
import { mayBeRunning } from "@tiller/runtime/support/liveness";
import { decode } from "@tiller/runtime/support/text";

export interface WebServer {
  url: string;
  roots: string[];
  token: string;
}

/** Tells a later `tiller web` or `tiller attach` where this user's `tiller web` is. */
interface Note extends WebServer {
  version: 1;
  pid: number;
  identity: string | undefined;
}

const notePath = (home: string): string => `${home}/web-server.json`;

export async function runningWebServer({ host, home }: Installation): Promise<WebServer | undefined> {
  const bytes = await host.files.read(notePath(home));
  const note: Note | undefined = bytes && JSON.parse(decode(bytes));
  return note?.version === 1 && (await mayBeRunning(host, note.pid, note.identity)) ? note : undefined;
}

export async function announceWebServer({ host, home }: Installation, server: WebServer): Promise<void> {
  const { pid } = host.system;
  const note: Note = { version: 1, ...server, pid, identity: await host.processes.identify(pid) };
  await writePrivate(host.files, notePath(home), JSON.stringify(note));
}

/** Under Deno without --allow-run, nothing else can tell that the server has gone. */
export async function withdrawWebServer(installation: Installation, url: string): Promise<void> {
  if ((await runningWebServer(installation))?.url === url)
    await installation.host.files.remove(notePath(installation.home));
}
