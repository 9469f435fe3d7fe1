export interface FileInfo {
  kind: "file" | "directory" | "link" | "other";
  size: number;
  /** Permission bits only. */
  mode: number;
  modifiedMs: number;
  /** Unlike `modifiedMs`, no program can set this back. Deno gives it in whole seconds. */
  changedMs: number;
  inode: number;
}

export interface DirectoryEntry {
  name: string;
  kind: FileInfo["kind"];
}

/**
 * Paths are absolute, with forward slashes. Look-ups resolve to undefined when the path is absent;
 * other failures reject with an error whose `code` is the POSIX name, such as "EACCES".
 * `read`, `readRange` and `write` reject a pipe or device with "EINVAL".
 */
export interface Files {
  read(path: string): Promise<Uint8Array<ArrayBuffer> | undefined>;
  /** Up to `length` bytes from `start`; fewer at the end of the file. */
  readRange(path: string, start: number, length: number): Promise<Uint8Array<ArrayBuffer> | undefined>;
  /**
   * Readers see the old bytes or the new, never a mixture, except in a file that cannot be swapped
   * (several hard links, another owner, a mount, a read-only folder), which is rewritten in place.
   * Follows links and keeps an existing file's mode and owner; `mode`
   * applies to a new file. The folder must exist.
   */
  write(path: string, bytes: Uint8Array, mode?: number): Promise<void>;
  /** One write at the end, so lines from several processes never interleave. A new file is owner-only. */
  append(path: string, bytes: Uint8Array): Promise<void>;
  /** Does not follow a final link. */
  info(path: string): Promise<FileInfo | undefined>;
  /** `info` for many paths, at a fraction of the cost of asking for each. */
  infos(paths: readonly string[]): Promise<(FileInfo | undefined)[]>;
  list(path: string): Promise<DirectoryEntry[] | undefined>;
  /** Resolves every link, dangling ones too. What does not exist yet is kept as written. */
  realPath(path: string): Promise<string>;
  readLink(path: string): Promise<string>;
  makeLink(path: string, target: string): Promise<void>;
  /** Makes the parents too; an existing folder is left as it is. */
  makeDirectory(path: string, mode?: number): Promise<void>;
  setMode(path: string, mode: number): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  /** Removes a file, link or empty folder, or with `recursive` a tree. An absent path is no error. */
  remove(path: string, options?: { recursive: boolean }): Promise<void>;
}
