import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export type FileTree = Record<string, string | Uint8Array>;

/** A throwaway project and home folder, removed when the test ends. Relative paths start at `root`. */
export interface Project {
  /** Holds the other folders, and anything that a test wants outside the project. */
  base: string;
  root: string;
  userHome: string;
  tillerHome: string;
  /** Inherits only PATH. */
  env: Record<string, string>;
  write(files: FileTree): void;
  read(path: string): string;
  exists(path: string): boolean;
  git(...args: string[]): string;
}

export function makeProject(files: FileTree = {}, options: { git?: boolean } = {}): Project {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "tiller-test-")));
  // A helper that is still ending may add a file. Unlike `rmSync`, `rm` looks through the folder again when it retries.
  onTestFinished(() => rm(base, { recursive: true, force: true, maxRetries: 8 }));
  const [root, userHome, temp] = [`${base}/project`, `${base}/home`, `${base}/tmp`];
  for (const folder of [root, userHome, temp]) mkdirSync(folder);
  const tillerHome = `${userHome}/.tiller`;
  const env = { PATH: process.env.PATH ?? "", HOME: userHome, TMPDIR: temp, TILLER_HOME: tillerHome, LANG: "C.UTF-8" };
  const project: Project = {
    base,
    root,
    userHome,
    tillerHome,
    env,
    write(tree) {
      for (const [path, content] of Object.entries(tree)) {
        mkdirSync(dirname(resolve(root, path)), { recursive: true });
        writeFileSync(resolve(root, path), content);
      }
    },
    read: (path) => readFileSync(resolve(root, path), "utf8"),
    exists: (path) => existsSync(resolve(root, path)),
    git: (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }),
  };
  project.write({ ...files, [`${userHome}/.gitconfig`]: "[user]\n\tname = Test\n\temail = test@example.invalid\n" });
  if (options.git) {
    project.git("init", "-qb", "main");
    project.git("add", "-A");
    project.git("commit", "-qm", "Start", "--allow-empty");
  }
  return project;
}
