import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { Redis } from "ioredis";

const RECONNECT_MS = 500;

/** Fails at once if Redis cannot be reached. Later outages are waited out, and told to `onNotice`. */
export async function connect(url: string, onNotice: (text: string) => void): Promise<Redis> {
  if (!/^rediss?:\/\/./.test(url) || !URL.canParse(url))
    throw new TillerError("usage", "--queue takes an address such as redis://127.0.0.1:6379.");
  // Messages name the host alone, since the address may hold a password.
  const { host } = new URL(url);
  let state: "starting" | "up" | "down" = "starting";
  let problem: unknown;
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => (state === "starting" ? null : RECONNECT_MS),
  });
  redis.on("error", (error) => {
    problem = error;
  });
  redis.on("reconnecting", () => {
    if (state === "up") onNotice(`Lost Redis at ${host}. Waiting for it to come back.`);
    state = "down";
  });
  redis.on("ready", () => {
    if (state === "down") onNotice("Redis is back.");
    state = "up";
  });
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    redis.disconnect();
    throw new TillerError(
      "failed",
      `Cannot use Redis at ${host} (${messageOf(problem ?? error)}). Check that it runs, and any password in the address.`,
    );
  }
  return redis;
}

/** What an outage causes. `connect` has told of that already. */
export const isOutage = (error: Error): boolean => /ECONN|EPIPE|Connection is closed|LOADING/.test(`${error}`);
