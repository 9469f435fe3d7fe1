export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function randomId(bytes: number): string {
  return hex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** Tells things apart but can be guessed. Unlike `randomId` it needs no cryptography, which is slow to load. */
export function uniqueName(bytes: number): string {
  return hex(Uint8Array.from({ length: bytes }, () => Math.random() * 256));
}

/** The first 128 bits of SHA-256. */
export async function contentHash(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16));
}
