import { outputDirectory, sessionDirectory } from "@tiller/runtime/session/locations";
import type { Installation } from "@tiller/runtime/session/session";
import { writePrivate } from "@tiller/runtime/support/files";
import { randomId } from "@tiller/runtime/support/ids";

/** Among the stored output, which is the one part of the home folder that the model may page through. */
export function uploadDirectory(home: string, session: string): string {
  return `${outputDirectory({ directory: sessionDirectory(home, session) })}/uploads`;
}

/** Resolves to the file's path. It lasts as long as the session. */
export async function storeUpload(
  { host, home }: Installation,
  session: string,
  name: string,
  bytes: Uint8Array,
): Promise<string> {
  const folder = uploadDirectory(home, session);
  const path = `${folder}/${randomId(4)}-${name.slice(-60).replace(/[^\p{L}\p{N}.-]/gu, "_")}`;
  await writePrivate(host.files, path, bytes);
  return path;
}
