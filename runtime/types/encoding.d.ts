// For `deno check`, in place of declarations that would bring Node's types. tsc checks against the real ones.
export function legacyHookDecode(bytes: Uint8Array, fallbackEncoding?: string): string;
