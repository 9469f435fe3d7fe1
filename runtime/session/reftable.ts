import type { Host } from "../ports/host.ts";
import { ignoring } from "../support/errors.ts";
import { decode } from "../support/text.ts";
import type { GitHead } from "./git.ts";
import { runGit } from "./run-git.ts";
import { workspaceAt } from "./workspace.ts";

const lastAnswer = new WeakMap<Host, { tables: string; head: GitHead }>();

/** Only git reads a reftable. Every update renames its tables, so git is asked again only when their list changes. */
export async function askForHead(host: Host, root: string, stores: readonly string[]): Promise<GitHead> {
  if (!host.grants.run) return {};
  const lists = await Promise.all(stores.map((store) => host.files.read(`${store}/reftable/tables.list`)));
  const tables = [root, ...lists.map((bytes) => (bytes ? decode(bytes) : ""))].join("\0");
  const known = lastAnswer.get(host);
  if (known?.tables === tables) return known.head;

  const ask = async (...args: string[]): Promise<string | undefined> =>
    (await runGit(host, workspaceAt(root), { args }).catch(ignoring("ENOENT")))?.stdout.trim() || undefined;
  const [branch, head] = await Promise.all([
    ask("branch", "--show-current"),
    ask("rev-parse", "--verify", "-q", "HEAD"),
  ]);
  lastAnswer.set(host, { tables, head: { branch, head } });
  return { branch, head };
}
