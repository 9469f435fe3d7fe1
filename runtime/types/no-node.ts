// Fails tsc and `deno check` once any library's declarations bring Node's types into runtime/.

// @ts-expect-error Node's global must be unknown here.
export type NodeProcess = typeof process;
// @ts-expect-error Node's global must be unknown here.
export type NodeBuffer = typeof Buffer;
