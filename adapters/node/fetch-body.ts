import type { Readable } from "node:stream";

const WINDOW_MS = 200;
/** More pieces than this in one window make a torrent: far more than an eye can tell apart. */
const TORRENT_PIECES = 80;
/** Large pieces are a download, which is never slowed. */
const DOWNLOAD_BYTES = 256 * 2 ** 10;
const REST_MS = 55;

/**
 * Tells, after each batch, whether the body is a torrent of tiny pieces, as a very fast model sends.
 * It goes by the last whole window, so a body that is brief or has gone quiet is never one.
 */
export function torrentGauge(startedAt: number): (pieces: number, bytes: number, at: number) => boolean {
  let window = { startedAt, pieces: 0, bytes: 0 };
  let torrent = false;
  return (pieces, bytes, at) => {
    const windows = (at - window.startedAt) / WINDOW_MS;
    if (windows >= 1) {
      torrent = window.pieces > TORRENT_PIECES * windows;
      window = { startedAt: at, pieces: 0, bytes: 0 };
    }
    window.pieces += pieces;
    window.bytes += bytes;
    if (window.bytes > DOWNLOAD_BYTES) window.pieces = 0;
    torrent &&= window.pieces > 0;
    return torrent;
  };
}

/**
 * Passes on what arrives in one turn of the event loop as one chunk. Waking for each piece of a torrent
 * costs more than all that is done with it, so its pieces are left to gather in the kernel for a frame.
 */
export function bodyStream(
  body: Readable,
  signal: AbortSignal | undefined,
  discard: () => void,
): ReadableStream<Uint8Array> {
  const isTorrent = torrentGauge(Date.now());
  const pieces: Uint8Array[] = [];
  let open = true;
  let rest: ReturnType<typeof setTimeout> | undefined;
  let controller: ReadableStreamDefaultController<Uint8Array>;

  function flow(): void {
    if (open && !rest && (controller.desiredSize ?? 0) > 0) body.resume();
  }

  function wake(): void {
    rest = undefined;
    flow();
  }

  function flush(): void {
    if (!open || pieces.length === 0) return;
    const batch = Buffer.concat(pieces);
    if (isTorrent(pieces.length, batch.length, Date.now())) rest ??= setTimeout(wake, REST_MS);
    pieces.length = 0;
    controller.enqueue(batch);
    if (rest || (controller.desiredSize ?? 0) <= 0) body.pause();
  }

  function finish(last: () => void): void {
    flush();
    clearTimeout(rest);
    if (open) last();
    open = false;
  }

  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(given) {
      controller = given;
      body.on("data", (bytes: Uint8Array) => pieces.push(bytes) === 1 && setImmediate(flush));
      body.on("end", () => finish(() => controller.close()));
      body.on("error", (error) => finish(() => controller.error(signal?.aborted ? signal.reason : error)));
    },
    pull: flow,
    cancel() {
      pieces.length = 0;
      finish(discard);
    },
  };
  return new ReadableStream(source, { highWaterMark: 16 });
}
