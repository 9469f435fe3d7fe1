import * as z from "zod";
import { type Turn, TurnStopped } from "../agent/loop.ts";
import { MB } from "../changes/store.ts";
import { shownPath } from "../changes/versions.ts";
import { hiddenFromModel } from "../policy/hidden.ts";
import type { Agent } from "../protocol/team.ts";
import type { Session } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { groupBy } from "../support/group.ts";
import { contentHash } from "../support/ids.ts";
import { normalize } from "../support/path-syntax.ts";
import { ancestorsOf } from "../support/paths.ts";
import { serial } from "../support/serial.ts";
import { encode, firstFew } from "../support/text.ts";
import type { Role } from "./built-in-roles.ts";
import { researchPath } from "./places.ts";
import { isFresh, type Research, readResearch, renderResearch, shareResearch } from "./research-cache.ts";
import { findRole } from "./roles.ts";
import { hasFinished } from "./run.ts";
import { runShown } from "./shown.ts";
import { writeStored } from "./stored.ts";

const MOST_MODULES = 12;
const MOST_NAMED = 150;
/** The module that holds every file which no other does. */
const REST = ".";

const projectMap = z.object({
  overview: z.string(),
  modules: z.array(z.object({ path: z.string(), summary: z.string() })).max(MOST_MODULES),
});

function stopped({ role, state, reason }: Agent): TurnStopped {
  return new TurnStopped(state === "limit" ? "limit" : "failed", `A ${role} did not finish. ${reason}`);
}

async function readOnly(session: Session, name: string): Promise<Role> {
  return { ...(await findRole(session, name)), writes: false };
}

function some(lines: string[]): string {
  return firstFew(lines, MOST_NAMED).join("\n");
}

const foldersAbove = (file: string): string[] => Array.from(ancestorsOf(`/${file}`), (folder) => folder.slice(1));

/** Shallow folders first, with how many files each holds. */
function outline(files: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const file of files) for (const folder of foldersAbove(file)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const depth = (path: string): number => path.split("/").length;
  const folders = [...counts].sort(([a], [b]) => depth(a) - depth(b)).map(([folder, count]) => `${folder}/ (${count})`);
  return `${some(files.filter((file) => !file.includes("/")))}\n${some(folders)}`;
}

async function mapProject(turn: Turn, files: readonly string[], earlier: Research | undefined): Promise<Research> {
  const { session, signal } = turn;
  const { root } = session.workspace;
  const known = new Map(earlier?.modules.map(({ path, study }) => [path, study]));
  const task = [
    `Map the project in ${root}. Give an overview (what it is, how it is built and tested) and at most ${MOST_MODULES} modules worth studying apart, each a folder's path from there with a one-line summary.`,
    known.size > 0 && `Keep these modules where they still fit: ${[...known.keys()].join(", ")}`,
    outline(files),
  ];
  const { agent, output } = await runShown(turn, {
    role: await readOnly(session, "scout"),
    title: "map the project",
    task: task.filter(Boolean).join("\n\n"),
    outputSchema: z.toJSONSchema(projectMap),
  });
  signal.throwIfAborted();
  if (!hasFinished(agent)) throw stopped(agent);
  const { overview, modules } = projectMap.parse(output);
  const tidy = (path: string): string => (path === root ? REST : normalize(shownPath(root, path)).replace(/\/$/, ""));
  const summaries = new Map(modules.map(({ path, summary }) => [tidy(path), summary]));
  return {
    version: 1,
    mappedAt: session.host.clock.now(),
    overview,
    modules: Array.from(summaries, ([path, summary]) => ({ path, summary, study: known.get(path) })),
  };
}

/** Each file goes to the deepest module that holds it. A module without files is left out. */
function shareOut(files: readonly string[], { modules }: Research): Map<string, string[]> {
  const paths = new Set(modules.map(({ path }) => path));
  return groupBy(files, (file) => [file, ...foldersAbove(file)].find((path) => paths.has(path)) ?? REST);
}

/** By content, so that a checkout which only touches files costs nothing. */
async function stampOf({ session: { host, workspace }, signal }: Turn, files: readonly string[]): Promise<string> {
  const lines: string[] = [];
  for (const file of files) {
    signal.throwIfAborted();
    const path = `${workspace.root}/${file}`;
    const size = (await unlessUnreachable(host.files.info(path)))?.size ?? 0;
    const start = await unlessUnreachable(host.files.readRange(path, 0, Math.min(size, MB)));
    lines.push(`${file}\0${size}\0${start && (await contentHash(start))}`);
  }
  return contentHash(encode(lines.join("\n")));
}

/** A scout maps the project, then researchers study the modules that changed. Each report is saved as it arrives. */
export async function research(turn: Turn, afresh: boolean): Promise<void> {
  const { session, signal } = turn;
  const { host, workspace } = session;
  const hidden = await hiddenFromModel(session);
  const listing = await (await host.openSearch()).listFiles(workspace.root, signal);
  const files = listing.filter((file) => !hidden(`${workspace.root}/${file}`));
  if (files.length === 0) throw new TurnStopped("failed", `There are no files to study in ${workspace.root}.`);

  const earlier = afresh ? undefined : await readResearch(session);
  const found = earlier && isFresh(session, earlier) ? earlier : await mapProject(turn, files, earlier);
  const shares = shareOut(files, found);
  const isRest = ({ path }: { path: string }): boolean => path === REST;
  if (!found.modules.some(isRest))
    found.modules.push({ path: REST, summary: "The other files", study: earlier?.modules.find(isRest)?.study });
  found.modules = found.modules.filter(({ path }) => shares.has(path));
  const inTurn = serial();
  const save = (): Promise<void> => inTurn(() => writeStored(host.files, researchPath(session), found));

  const stamps = new Map<string, string>();
  for (const [path, own] of shares) stamps.set(path, await stampOf(turn, own));
  const changed = found.modules.filter(({ path, study }) => study?.stamp !== stamps.get(path));
  const reused = found.modules.filter((module) => !changed.includes(module)).map(({ path }) => path);
  for (const module of changed) module.study = undefined;
  await save();
  const role = await readOnly(session, "researcher");
  const studies = changed.map(async (module) => {
    const { path, summary } = module;
    const task = `Study the module ${path} (${summary}) of the project in ${workspace.root}. In under 400 words, report its purpose, main files and entry points, what it depends on, its conventions and traps, and how it is tested.\n\nThe project: ${found.overview}\n\nIts files:\n${some(shares.get(path) ?? [])}`;
    const { agent, text } = await runShown(turn, { role, title: path, task });
    if (!hasFinished(agent)) throw stopped(agent);
    module.study = { stamp: stamps.get(path) ?? "", report: text.trim() };
    await save();
  });
  const failure = (await Promise.allSettled(studies)).find((outcome) => outcome.status === "rejected");
  signal.throwIfAborted();

  const studied = changed.filter(({ study }) => study).map(({ path }) => path);
  await session.record({ type: "research_finished", text: renderResearch(found), studied, reused });
  await shareResearch(session, found);
  if (failure) throw failure.reason;
}
