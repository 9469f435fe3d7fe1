import { conversation } from "../agent/conversation.ts";
import type { Config } from "../config/schema.ts";
import { MARKDOWN, markdownFilesIn } from "../extensions/markdown-files.ts";
import { hiddenFromModel } from "../policy/hidden.ts";
import { redactorFor } from "../policy/redact.ts";
import { warnOnce } from "../session/notices.ts";
import type { Session } from "../session/session.ts";
import { tellLasting } from "../session/tell.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { readSmallText } from "../support/files.ts";
import { isWithin } from "../support/paths.ts";
import { TOOLS } from "../tools/catalog.ts";
import { BUILT_IN_ROLES, type Role } from "./built-in-roles.ts";
import { roleFolders } from "./places.ts";
import { parseRole } from "./role-file.ts";
import { agentTool, mergeTool } from "./tools.ts";

const MOST_KIB = 128;
const MOST_FILES = 500;
const NEEDS_TRUST = "without trust. Set agents.trust_project = true, or pass --trust.";
const ONLY_WRITE = ["edit", "write", "delete", "move"];

/** Sub-agents go one level deep. */
const delegableTools = (): string[] =>
  TOOLS.map(({ name }) => name).filter((name) => name !== agentTool.name && name !== mergeTool.name);

export function toolsOf({ tools = delegableTools(), writes }: Role): string[] {
  return tools.filter((name) => writes || !ONLY_WRITE.includes(name));
}

async function readRoleText(session: Session, path: string, project: boolean): Promise<string> {
  const { files } = session.host;
  const real = await files.realPath(path);
  // A cloned project must not be able to send the user's other files to the provider through a link.
  if (
    project &&
    (!isWithin(session.workspace.root, real) || !MARKDOWN.test(real) || (await hiddenFromModel(session))(real))
  )
    throw new Error(`${path} leads outside the project's Markdown files, or to one that the model may not read.`);
  const text = await readSmallText(files, real, MOST_KIB);
  if (text === undefined) throw new Error(`${path} links to nothing.`);
  return (await redactorFor(session)).redact(text);
}

/** A faulty file costs only its own role. `remarks` are what a role's file asks for in vain, by role. */
export async function loadRoles(
  session: Session,
): Promise<{ roles: Map<string, Role>; warnings: string[]; remarks: Map<Role, string[]> }> {
  const { config, options } = session;
  const trusted = options.trust || config.agents.trust_project;
  const offered = { tools: delegableTools(), models: Object.keys(config.models) };
  const roles = new Map(BUILT_IN_ROLES.map((role) => [role.name, role]));
  const reserved = new Set(roles.keys());
  const warnings: string[] = [];
  const remarks = new Map<Role, string[]>();
  for (const { path: folder, project } of roleFolders(session)) {
    const paths = await markdownFilesIn(session.host.files, folder, { most: MOST_FILES, followsLinks: false });
    if (paths.length > MOST_FILES) warnings.push(`Only the first ${MOST_FILES} roles in ${folder} are read.`);
    for (const path of paths.slice(0, MOST_FILES)) {
      try {
        const { role, unknown } = await parseRole(await readRoleText(session, path, project), path, offered);
        const lines = unknown.length > 0 ? [`${path} names tools that Tiller lacks: ${unknown.join(", ")}.`] : [];
        if (!project) reserved.add(role.name);
        else if (!trusted) {
          if (reserved.has(role.name)) throw new Error(`${path} cannot replace the role ${role.name} ${NEEDS_TRUST}`);
          if (role.model) lines.push(`${path} cannot choose a model ${NEEDS_TRUST}`);
          role.model = undefined;
        }
        roles.set(role.name, role);
        remarks.set(role, lines);
      } catch (error) {
        warnings.push(`Skipped a role. ${messageOf(error)}`);
      }
    }
  }
  return { roles, warnings, remarks };
}

export async function findRole(session: Session, name: string): Promise<Role> {
  const { roles, remarks } = await loadRoles(session);
  const role = roles.get(name.trim().toLowerCase());
  if (!role)
    throw new TillerError("not_found", `There is no role "${name}". Use one of: ${[...roles.keys()].join(", ")}.`);
  for (const remark of remarks.get(role) ?? []) await warnOnce(session, remark);
  return role;
}

function tagsOf({ models }: Config): string[] {
  return [...new Set(Object.values(models).flatMap(({ tags = [] }) => tags))];
}

/** The first model that carries the tag. Where no model has any, a tag is only a label that the caller made up. */
export function modelTagged(config: Config, tag: string): string | undefined {
  const carries = (tags: string[] = []): boolean => tags.some((own) => own.toLowerCase() === tag.toLowerCase());
  const name = Object.entries(config.models).find(([, { tags }]) => carries(tags))?.[0];
  const known = tagsOf(config).join(", ");
  if (name || !known) return name;
  throw new TillerError("not_found", `No model has the tag "${tag}". Leave it out, or use one of: ${known}.`);
}

/** Tells the model what the `agent` tool's frozen description cannot, again whenever it has changed. */
export async function introduceRoles(session: Session): Promise<void> {
  const { roles, warnings } = await loadRoles(session);
  for (const warning of warnings) await warnOnce(session, warning);
  const custom = [...roles.values()].filter((role) => !BUILT_IN_ROLES.includes(role));
  const tags = tagsOf(session.config);
  const lines = [
    ...(custom.length > 0 ? ["The agent tool has these roles too:"] : []),
    ...custom.map(({ name, description, writes }) => `- ${name}${writes ? "" : " (read-only)"}: ${description}`),
    ...(tags.length > 0 ? [`The agent tool's \`tag\` picks a model that suits the task: ${tags.join(", ")}.`] : []),
  ];
  const told = session.view(conversation).told.get("roles")?.text;
  const text = lines.join("\n") || (told && "The agent tool has only its built-in roles now.");
  if (text && text !== told) await tellLasting(session, "roles", text);
}
