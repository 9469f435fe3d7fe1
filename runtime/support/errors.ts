/** The caller must change something first. Front ends map these to exit 2 or a 4xx status. */
export const USAGE_CODES = ["usage", "config", "not_found", "busy", "conflict", "too_large", "forbidden"] as const;

export type ErrorCode = (typeof USAGE_CODES)[number] | "failed";

/** An expected failure. Programs branch on the code; the message gives the cause and the remedy. */
export class TillerError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  get isUsage(): boolean {
    return USAGE_CODES.some((code) => code === this.code);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as "ENOENT". */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const STORAGE_REMEDIES: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space",
  EDQUOT: "The disk quota is used up. Free some space",
  EROFS: "That folder is read-only",
  EACCES: "Check that folder's permissions",
};

/** Whether the system refused for want of room or of leave to write. */
export function cannotStore(error: unknown): boolean {
  return Object.hasOwn(STORAGE_REMEDIES, codeOf(error) ?? "");
}

/** For a person: the message, and the remedy that a bare system error lacks. */
export function explanationOf(error: unknown): string {
  const remedy = !(error instanceof TillerError) && STORAGE_REMEDIES[codeOf(error) ?? ""];
  return remedy ? `${messageOf(error)}. ${remedy}.` : messageOf(error);
}

/** For `catch`: these system errors become undefined, and any other is thrown again. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(codeOf(error) ?? "")) throw error;
  };
}

const passUnreachable = ignoring("EACCES", "EPERM", "ELOOP", "ENAMETOOLONG");

/** Undefined for a path that Tiller cannot open. */
export function unlessUnreachable<T>(lookUp: Promise<T>): Promise<T | undefined> {
  return lookUp.catch(passUnreachable);
}
