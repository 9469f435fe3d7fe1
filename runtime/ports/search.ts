/** Paths are absolute, with their links resolved. */
export interface SearchScope {
  /** Ignore files count from this folder down. */
  root: string;
  /** `root`, or a file or folder beneath it. Naming it overrides `.gitignore`, but not `.tillerignore`. */
  start: string;
}

export interface LineQuery extends SearchScope {
  pattern: string;
  literal: boolean;
  ignoreCase: boolean;
  /** Lines to add on each side of a match. */
  context: number;
  /** The most lines to return, context included. */
  limit: number;
  /** Stops at each file's first match. */
  firstOnly: boolean;
  /** Takes a path relative to `root`. */
  include(path: string): boolean;
}

export interface FoundLine {
  /** Relative to `root`. */
  path: string;
  line: number;
  isMatch: boolean;
  text: string;
  /** Set when `text` is only a window of a long line: its byte column, from 1, and `CUT_MARGIN` bytes on each side. */
  cut?: { column: number; before: string; after: string };
}

/**
 * Finds files and lines, honouring `.gitignore`, `.ignore` and `.tillerignore`. Dotfiles count;
 * `.git` and links do not. Results come in path order, the same every time.
 */
export interface Search {
  readonly engine: "ripgrep" | "built-in";
  /** Every file beneath `root`, or only beneath `start`, that is not ignored. Relative to `root`. */
  listFiles(root: string, signal: AbortSignal, start?: string, include?: LineQuery["include"]): Promise<string[]>;
  /** Every folder in which a file could be listed, empty ones too. Each ends in a slash; the root is "". */
  listFolders(root: string, signal: AbortSignal): Promise<string[]>;
  /** Skips binary files. Rejects with a "usage" TillerError when the pattern is not valid. */
  findLines(query: LineQuery, signal: AbortSignal): Promise<FoundLine[]>;
}
