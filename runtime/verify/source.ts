import type { Session } from "../session/session.ts";
import { rootsOf } from "../session/workspace.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { contentHash } from "../support/ids.ts";
import { isWithin } from "../support/paths.ts";
import { changeTime } from "../support/stamps.ts";
import { encode } from "../support/text.ts";

/** Differs once anyone has changed a workspace file that is not ignored. It looks at every file, so it is for occasions. */
export async function stampSource(
  { host, home, workspace }: Session,
  signal = new AbortController().signal,
): Promise<string> {
  const search = await host.openSearch();
  const lines: string[] = [];
  for (const folder of rootsOf(workspace)) {
    for (const name of await search.listFiles(folder, signal)) {
      const path = `${folder}/${name}`;
      const info = isWithin(home, path) ? undefined : await unlessUnreachable(host.files.info(path));
      if (info) lines.push(`${path}\0${info.size}\0${changeTime(info)}`);
    }
  }
  return contentHash(encode(lines.join("\n")));
}
