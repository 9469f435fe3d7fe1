import {
  command,
  home,
  lines,
  NOT_READ_ONLY,
  outcome,
  READ_ONLY,
  root,
  type Setup,
  scopeFor,
  yolo,
} from "@tiller/testing/policy/judging";
import { describe, expect, test } from "vitest";
import { decide } from "./concerns.ts";
import { judgeLosses } from "./judge-path.ts";

describe("the tier table", () => {
  test.each([
    ["ls", {}, "run run run run"],
    ["npm test", {}, "ask run run run"],
    ["npm install", {}, "ask ask run run"],
    ["npm install", { network: true }, "ask ask review run"],
    ["npm test", { network: true, networkSetting: "always" }, "ask run run run"],
    ["ls", { network: true, networkSetting: "never" }, "deny deny deny deny"],
    ["cat ../other/a", {}, "ask ask review run"],
    ["cd out && ls", {}, "ask ask review run"],
    ["cat .env", {}, "ask ask review run"],
    ["ls", { unsandboxed: true }, "ask ask ask ask"],
    ["ls", { sandbox: "none", allow: ["bash"] }, "ask ask ask ask"],
    ["ls", { sandbox: "off" }, "run run run run"],
    ["touch a", { sandbox: "off" }, "ask ask review run"],
    ["touch out/a", { sandbox: "off" }, "ask ask ask ask"],
    ["touch a", { at: home }, "ask ask ask ask"],
    ["ls", { ask: ["bash(ls)"], allow: ["bash(ls)"] }, "ask ask ask ask"],
    ["ls", { deny: ["bash(ls)"], ask: ["bash(ls)"] }, "deny deny deny deny"],
  ] as [string, Setup, string][])("%s with %j", async (text, setup, expected) => {
    const tiers = ["default", "accept-edits", "auto", "yolo"] as const;
    expect((await Promise.all(tiers.map((tier) => outcome(text, { ...setup, tier })))).join(" ")).toBe(expected);
  });
});

describe("commands", () => {
  test.each(READ_ONLY)("read-only: %s", async (text) => {
    expect(await command(text)).toMatchObject({ outcome: "run", access: { writes: false, git: false } });
  });

  test.each(NOT_READ_ONLY)("not read-only: %s", async (text) => {
    expect(await command(text)).toMatchObject({ outcome: "ask", access: { writes: true } });
  });

  test("a here-document is text when quoted, and code when a shell reads it", async () => {
    expect(await outcome("cat <<'E'\n$(touch a)\nE")).toBe("run");
    expect(await outcome("cat <<E\n$(touch a)\nE")).toBe("ask");
    expect(await outcome("bash <<'E'\ngit push\nE", { ...yolo, deny: ["bash(git push)"] })).toBe("deny");
  });

  test("where nothing enforces read-only, a checkpoint is still taken", async () => {
    expect((await command("ls", { sandbox: "off" })).access.writes).toBe(true);
  });

  test("only commands that run git may write .git", async () => {
    expect((await command("cd sub && git commit -m x")).access.git).toBe(true);
    expect((await command("echo git > a.txt")).access.git).toBe(false);
  });

  test.each(
    lines(`npm run test:unit -- --watch=false
      CI=1 pnpm --filter web build 2>&1 | tail
      npx vitest run
      uv run python -m pytest -q
      .venv/bin/pytest
      cargo clippy && go vet ./...
      make -j 4 clean test
      node --test`),
  )("a check: %s", async (text) => {
    expect(await outcome(text, { tier: "accept-edits" })).toBe("run");
  });

  test.each(["npm run deploy", "make test install", "npx cowsay", "node a.js --test", "npm test && touch a"])(
    "not a check: %s",
    async (text) => expect(await outcome(text, { tier: "accept-edits" })).toBe("ask"),
  );

  test("what is removed or overwritten by name is found", async () => {
    const { replaced } = await command("rm *.db; cd sub; echo > c; echo >> d; mv e ../docs");
    expect(replaced).toEqual(["a.db", "b.db", "sub/c", "docs/e"].map((path) => `${root}/${path}`));
  });

  test("a loss beyond undo asks unless a rule names the file", async () => {
    const lost = async (allow: string[]) => decide(judgeLosses(await scopeFor({ allow }), [`${root}/a.db`]), "yolo");
    const { outcome, rules } = await lost(["bash(rm)", "edit(**)"]);
    expect(outcome).toBe("ask");
    expect((await lost(rules)).outcome).toBe("run");
  });

  test.each([
    "x".repeat(1_000_001),
    `${"$(".repeat(5000)}x${")".repeat(5000)}`,
    `${"eval ".repeat(5000)}ls`,
    `${"env ".repeat(5000)}ls`,
    "ls;".repeat(30_000),
  ])("a command past a limit is refused (%#)", async (text) => {
    await expect(command(text)).rejects.toMatchObject({ code: "too_large" });
  });
});

describe("the floor", () => {
  const open = { ...yolo, allow: ["bash", "edit(/**)"] };

  test.each(
    lines(String.raw`rm -rf /
      rm -r --no-preserve-root /*
      sudo /bin/rm -fr ~
      \rm -rf "$HOME"/
      rm -rf ~/*
      cd && rm -rf .
      rm -rf ..
      rm -rf up/
      rm -rf $UNSET/*
      D=/; rm -rf $D
      rm -rf /{tmp/x,usr}
      bash -c "timeout 9 rm -rf ~"
      find ~ -delete
      mv ~ /tmp/x
      chmod -R 000 /
      dd if=/dev/zero of=/dev/sda
      echo x > /dev/nvme0n1
      mkfs.ext4 /dev/sdb1
      echo x >> ~/.tiller/config.toml
      cp a ~/.tiller
      sed -i s/a/b/ .tiller/config.toml
      npx tiller trust`),
  )("refuses %s", async (text) => expect(await outcome(text, open)).toBe("deny"));

  test.each([
    "rm -rf build *",
    "rm up",
    'd=$(mktemp -d); rm -rf "$d"/*',
    "echo x > /dev/stderr",
    "find ~ -name x -delete",
  ])("leaves %s to the tier and the sandbox", async (text) => expect(await outcome(text, yolo)).toBe("run"));
});
