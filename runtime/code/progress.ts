import type { Client } from "../protocol/client.ts";
import type { IndexProgress } from "../protocol/code.ts";
import { LATE, within } from "../support/abort.ts";

const EVERY_MS = 500;

/** Reports on the index while a query waits for it to be built. A quick query reports nothing. */
export async function withProgress<T>(
  client: Client,
  cwd: string,
  query: Promise<T>,
  onProgress: (progress: IndexProgress) => void,
): Promise<T> {
  for (;;) {
    const answer = await within(query, EVERY_MS);
    if (answer !== LATE) return answer;
    const progress = await client.request({ type: "index_progress", cwd });
    if (progress.total > 0) onProgress(progress);
  }
}
