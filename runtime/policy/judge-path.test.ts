import { file, home, root, type Setup, yolo } from "@tiller/testing/policy/judging";
import { describe, expect, test } from "vitest";
import type { Target } from "./judge-path.ts";

describe("file tools", () => {
  test.each([
    ["read", "sub/a", {}, "run"],
    ["read", ".env.example", {}, "run"],
    ["read", ".env", { ...yolo, allow: ["read(**)"] }, "deny"],
    ["read", ".env", { allow: ["read(.env)"] }, "run"],
    ["read", "settings.txt", yolo, "deny"],
    ["read", `${home}/.ssh/config`, yolo, "deny"],
    ["read", "out/a", {}, "ask"],
    ["read", "out/a", { linked: [`${home}/other`] }, "run"],
    ["read", `${home}/.tiller/config.toml`, { ...yolo, at: home }, "deny"],
    ["read", `${home}/.tiller/sessions/s/output/1`, {}, "run"],
    ["read", "alias/x.txt", { deny: ["read(private/**)"] }, "deny"],
    ["read", "Private/x.txt", { deny: ["read(private/)"] }, "deny"],
    ["read", "sub/deep/A.CSV", { deny: ["read(*.csv)"] }, "deny"],
    ["read", "app/(auth)/a.ts", { deny: ["read(**/(auth)/*.ts)"] }, "deny"],
    ["replace", "sub", { ...yolo, deny: ["read(sub/keys/**)"] }, "deny"],
    ["write", "a", {}, "ask"],
    ["write", "docs/a/b.md", { allow: ["edit(docs/**)"] }, "run"],
    ["write", "docs/out/a", { ...yolo, allow: ["edit(docs/**)", "edit"] }, "ask"],
    ["write", "out/a", { allow: ["edit(~/other/**)"] }, "run"],
    ["replace", "out", yolo, "run"],
    ["write", `${root}-beside/a`, yolo, "ask"],
    ["write", "a", { ...yolo, at: home }, "ask"],
    ["write", ".git/hooks/pre-commit", { ...yolo, allow: ["edit(**)"] }, "ask"],
    ["write", ".github/a.yml", yolo, "run"],
    ["write", ".tiller/skills/a/SKILL.md", yolo, "ask"],
    ["write", ".tiller/config.toml", { ...yolo, allow: ["edit(.tiller/**)"] }, "deny"],
    ["write", `${home}/.tiller/worktrees/w/a`, { ...yolo, at: `${home}/.tiller/worktrees/w` }, "run"],
    ["write", `${home}/.tiller/worktrees/v/a`, { ...yolo, at: `${home}/.tiller/worktrees/w` }, "deny"],
  ] as [Target["kind"], string, Setup, string][])("%s %s (%#)", async (kind, path, setup, expected) => {
    expect((await file(kind, path, setup)).outcome).toBe(expected);
  });
});
