import { projectFolders } from "../extensions/places.ts";
import type { Installation } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import type { Setting } from "./layers.ts";

/** A file or folder of the project, besides its config, that waits for trust. */
export interface ProjectPart {
  /** Trust lapses when this changes. */
  content: string;
  /** What trusting it would allow, a line each. With none, it does not wait. */
  enables: string[];
  /** Apply once it is trusted, beneath the project's config. */
  settings?: Setting[];
  warnings?: string[];
}

type Reader = (installation: Installation, path: string) => Promise<ProjectPart>;

function each(paths: string[], load: () => Promise<Reader>): typeof PROJECT_PARTS {
  return Object.fromEntries(paths.map((path) => [path, load]));
}

/** By path from the project's root. A reader loads only where its path exists; what it throws becomes a warning. */
export const PROJECT_PARTS: Record<string, () => Promise<Reader>> = {
  ".mcp.json": async () => (await import("../mcp/project-file.ts")).readServerFile,
  ...each(
    [".claude/settings.json", ".claude/settings.local.json"],
    async () => (await import("../extensions/hooks/claude-file.ts")).readHookFile,
  ),
  ...each(projectFolders("commands"), async () => (await import("../extensions/commands/files.ts")).readCommandFolder),
  ...each(projectFolders("skills"), async () => (await import("../extensions/skills/project-part.ts")).readSkillFolder),
};

export async function presentParts({ host }: Installation, root: string): Promise<typeof PROJECT_PARTS> {
  const present: typeof PROJECT_PARTS = {};
  for (const [name, load] of Object.entries(PROJECT_PARTS)) {
    if (await unlessUnreachable(host.files.info(`${root}/${name}`))) present[name] = load;
  }
  return present;
}
