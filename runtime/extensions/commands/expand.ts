import type { Turn } from "../../agent/loop.ts";
import type { Prompt } from "../../agent/task.ts";
import { hiddenFromModel } from "../../policy/hidden.ts";
import { redactorFor } from "../../policy/redact.ts";
import { warnOnce } from "../../session/notices.ts";
import type { Session } from "../../session/session.ts";
import { TillerError } from "../../support/errors.ts";
import { isWithin } from "../../support/paths.ts";
import { runCommand } from "../../tools/user-command.ts";
import { parseDocument, readSource } from "../document.ts";
import { skillsOf } from "../skills/catalog.ts";
import { type CommandFile, commandsOf } from "./files.ts";
import { fill } from "./template.ts";

const INVOCATION = /^\/(skill\s+)?([^\s/]+)(?:\s+|$)/i;
const NEEDS_TRUST = "Review the project with `tiller trust`, or start with --trust.";

interface Template {
  heading: string;
  path: string;
  source: string;
  folder?: string;
}

async function skillTemplate(session: Session, name: string): Promise<Template | undefined> {
  const { files } = session.host;
  const skill = (await skillsOf(session)).skills.find((candidate) => candidate.name === name);
  if (!skill) return undefined;
  const { folder } = skill;
  const path = await files.realPath(skill.path);
  if (!isWithin(folder, path)) throw new TillerError("forbidden", `${skill.path} now links out of its folder.`);
  const heading = `Follow the skill ${name}. Paths in it start at ${folder}.`;
  return { heading, path, folder, source: await readSource(files, path) };
}

/** One in a subfolder also answers to its last part, where that is plain. */
function named(commands: CommandFile[], name: string): CommandFile | undefined {
  const exact = commands.find((command) => command.name === name);
  const [only, ...others] = exact ? [exact] : commands.filter((command) => command.name.endsWith(`:${name}`));
  if (!only || others.length === 0) return only;
  const names = [only, ...others].map((command) => `/${command.name}`);
  throw new TillerError("usage", `/${name} could be ${names.join(" or ")}. Give the whole name.`);
}

async function findTemplate(session: Session, name: string, onlySkills: boolean): Promise<Template | undefined> {
  const skill = await skillTemplate(session, name);
  if (skill) return skill;
  if (onlySkills || name === "skill") {
    const known = (await skillsOf(session)).skills.map((candidate) => candidate.name).join(", ") || "none";
    const trust = session.loaded.trusted ? "" : " A project's own wait for `tiller trust`.";
    throw new TillerError("not_found", `Name a skill, as in /skill NAME. Skills here: ${known}.${trust}`);
  }
  const { commands, waiting, warnings } = await commandsOf(session);
  for (const warning of warnings) await warnOnce(session, warning);
  const command = named(commands, name);
  if (command) return { heading: `The command /${command.name} says:`, path: command.real, source: command.source };
  if (named(waiting, name))
    throw new TillerError("forbidden", `/${name} comes from this project, and is not trusted. ${NEEDS_TRUST}`);
  return undefined;
}

/** Judged like the model's own, because a Markdown file grants no permission. */
async function runInline(turn: Turn, command: string): Promise<string> {
  const { text } = await runCommand(turn, "inline", { command });
  turn.signal.throwIfAborted();
  return text;
}

/** Adds what a command or skill says after the words that call it. "/etc is full" calls nothing, and stays as it is. */
export async function expand(turn: Turn, prompt: Prompt): Promise<Prompt> {
  const { session } = turn;
  const { text, wordsEnd = text.length } = prompt;
  const words = text.slice(0, wordsEnd);
  const [call, skillWord, name] = INVOCATION.exec(words) ?? [];
  const template = name && (await findTemplate(session, name.normalize().toLowerCase(), skillWord !== undefined));
  if (!call || !template) return prompt;
  const { heading, path, source, folder } = template;
  // The user's own command files lie where the model may not look, but the user has asked for this one.
  if (isWithin(session.workspace.root, path) && (await hiddenFromModel(session))(path))
    throw new TillerError("forbidden", `A rule keeps ${path} from the model.`);

  const variables = new Map([
    ["CLAUDE_PROJECT_DIR", session.workspace.root],
    ["CLAUDE_SESSION_ID", session.id],
  ]);
  if (folder) variables.set("CLAUDE_SKILL_DIR", folder);
  const { body } = await parseDocument(source, path);
  if (!body) throw new TillerError("config", `${path} has no text to send. Write the prompt in it.`);
  const typed = words.slice(call.length).trim();
  const filled = await fill(body, { typed, variables }, (command) => runInline(turn, command));
  // Piped input is an argument too, and is not worth sending twice.
  const kept = typed.includes("\n") && filled.includes(typed) ? call.trim() : words;
  const added = (await redactorFor(session)).redact(`\n\n${heading}\n\n${filled}`);
  return { ...prompt, text: kept + added + text.slice(wordsEnd), wordsEnd: kept.length };
}
