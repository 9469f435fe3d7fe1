import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { nodeFiles } from "@tiller/adapters/node/files";
import { decide, type Verdict } from "@tiller/runtime/policy/concerns";
import { accessFor, type CommandFacts, judgeCommand } from "@tiller/runtime/policy/judge-command";
import { judgePath, type Target } from "@tiller/runtime/policy/judge-path";
import { namedTargets } from "@tiller/runtime/policy/named-targets";
import { buildScope, type Scope } from "@tiller/runtime/policy/scope";
import { analyse } from "@tiller/runtime/policy/shell/analyse";
import { resolveTarget } from "@tiller/runtime/policy/targets";
import type { Host } from "@tiller/runtime/ports/host";
import type { Tier } from "@tiller/runtime/protocol/choices";
import type { CommandAccess } from "@tiller/runtime/tools/tool";
import { afterAll } from "vitest";

// Commands here are only judged. None is ever run.

const base = realpathSync(mkdtempSync(`${tmpdir()}/tiller-verdicts-`));
export const home = `${base}/home`;
export const root = `${home}/project`;
for (const folder of ["project/sub", "project/docs", "project/private", "project/.git", "other", ".tiller", "../tmp"])
  mkdirSync(`${home}/${folder}`, { recursive: true });
for (const file of ["a.db", "b.db", "private/x.txt", ".env"]) writeFileSync(`${root}/${file}`, "");
symlinkSync(`${home}/other`, `${root}/out`);
symlinkSync(`${home}/other`, `${root}/docs/out`);
symlinkSync(home, `${root}/up`);
symlinkSync(".env", `${root}/settings.txt`);
symlinkSync("private", `${root}/alias`);
afterAll(() => rmSync(base, { recursive: true }));

export type Setup = Partial<
  CommandFacts & Record<"allow" | "ask" | "deny" | "linked", string[]> & { tier: Tier; at: string }
>;

export function scopeFor({ allow = [], ask = [], deny = [], linked = [], at = root }: Setup): Promise<Scope> {
  const host = {
    files: nodeFiles,
    env: {},
    system: { platform: "linux", homeDirectory: home, tempDirectory: `${base}/tmp` },
  } as Host;
  const setting = { host, workspace: { cwd: at, root: at, linked }, home: `${home}/.tiller` };
  return buildScope(setting, [`${home}/.tiller/sessions/s/output`], { allow, ask, deny });
}

export async function command(
  text: string,
  setup: Setup = {},
): Promise<Verdict & { access: CommandAccess; replaced: string[] }> {
  const analysis = analyse(text, { cwd: setup.at ?? root, home, env: {} });
  const { targets, replaced } = await namedTargets(nodeFiles, analysis);
  const usual = { network: false, unsandboxed: false, sandbox: "on", networkSetting: "prompt" } as const;
  const facts = { analysis, targets, ...usual, ...setup };
  const verdict = decide(judgeCommand(await scopeFor(setup), facts), setup.tier ?? "default");
  return { ...verdict, access: accessFor(facts), replaced };
}

export async function file(kind: Target["kind"], path: string, setup: Setup = {}): Promise<Verdict> {
  const target = await resolveTarget(nodeFiles, kind, path.startsWith("/") ? path : `${root}/${path}`);
  return decide(judgePath(await scopeFor(setup), target, kind === "read" ? "read" : "write"), setup.tier ?? "default");
}

export const outcome = async (text: string, setup?: Setup): Promise<Verdict["outcome"]> =>
  (await command(text, setup)).outcome;
export const lines = (text: string): string[] => text.trim().split(/\s*\n\s*/);
export const yolo = { tier: "yolo" } as const;

export const READ_ONLY = lines(`
  cd sub && git diff | head
  git -C sub --no-pager log --oneline -5 2>&1 | tail -n 3
  git branch -a; git stash list; git config user.name; git remote -v; git clean -nd
  grep -rn /api/ . | sort -k2 | uniq -c | cut -d / -f1 >/dev/null
  find . -name '*.ts' -exec grep -l x {} +
  sed -n '1,20p;/a/,/b/p' a.txt | sed -E 's/w/e/g'
  awk -F: 'NR>1 {print $1}' a.txt
  LC_ALL=C timeout 5 env A=1 /bin/ls -la *.db sub/{a,b}
  echo "$(git rev-parse HEAD) $USER $?"
  bash -lc 'cat a.txt | wc -l'
  if [ -f a ]; then cat a; else echo none >&2; fi
  diff <(sort a) <(sort b)
  true && printf 'ran-%s' 1
  set -euo pipefail; command -v node; node --version
  echo 'rm -rf /' # ; rm x`);

export const NOT_READ_ONLY = lines(String.raw`
  find . -delete
  find . -exec rm {} \;
  find . -fprint out.txt
  sed -ni s/a/b/ a.txt
  sed -n 'w out' a.txt
  sed 's/a/b/e' a.txt
  sort -uo a.txt a.txt
  sort --out=a.txt b.txt
  uniq a.txt b.txt
  awk '{print > "b"}' a
  awk 'BEGIN {system("x")}'
  rg --pre ./x a
  grep -R x .
  find -L . -exec cat {} +
  git -c core.pager=./x log
  git diff --output=a.txt
  git branch -D old
  git config user.name me
  git stash
  echo hi > a.txt
  echo hi >& a.txt
  { ls; } >> a.txt
  echo hi > "$(echo a)"
  echo $(touch a)
  echo "${"$"}{A:-$(touch a)}"
  cat <(touch a)
  A=$(touch a)
  ls | xargs rm
  env -S 'touch a'
  timeout 5 nice touch a
  sh -c 'ls; touch a'
  echo ls | sh
  eval "$A"
  $A
  ./ls
  PATH=. ls
  export GIT_EXTERNAL_DIFF=./x; git diff
  printf -v PATH .
  a='b[$(touch a)]'; echo $((a))
  ls() { true; }; ls
  sort $A a.txt
  cat < /dev/tcp/example.test/80
  sudo ls
  ls 'unclosed`);
