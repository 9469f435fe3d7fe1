import type { Session } from "../session/session.ts";
import { rootHolding } from "../session/workspace.ts";
import { ancestorsOf, nameOf } from "../support/paths.ts";
import { decode } from "../support/text.ts";

/** Nobody keeps work in a folder with one of these names. */
const ALWAYS =
  /^(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.(tox|nox|next|nuxt|turbo|svelte-kit|parcel-cache))$/;
/** These may as well hold source, so they count only where git ignores them. */
const IF_IGNORED =
  /^(dist|build|_build|out|target|obj|vendor|coverage|Pods|\.(build|cache|gradle|terraform|dart_tool))$/;
const PYTHON_ENVIRONMENT = /^\.?(v|virtual)?env/;

type Place = Pick<Session, "host" | "workspace">;

export function mayBeRebuildable(path: string): boolean {
  const name = nameOf(path);
  return ALWAYS.test(name) || IF_IGNORED.test(name) || PYTHON_ENVIRONMENT.test(name);
}

async function isIgnored({ host, workspace }: Place, folder: string): Promise<boolean> {
  for (const above of ancestorsOf(folder)) {
    if (!rootHolding(workspace, above)) break;
    const file = `${above}/.gitignore`;
    const rules = (await host.files.info(file))?.kind === "file" && (await host.files.read(file));
    if (!rules) continue;
    const { default: ignore } = await import("ignore");
    const { ignored, unignored } = ignore({ ignorecase: false, allowRelativePaths: true })
      .add(decode(rules))
      .test(`${folder.slice(above.length + 1)}/`);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Whether the folder holds dependencies or build output. */
export async function isRebuildable(session: Place, folder: string): Promise<boolean> {
  const name = nameOf(folder);
  if (PYTHON_ENVIRONMENT.test(name)) return (await session.host.files.info(`${folder}/pyvenv.cfg`)) !== undefined;
  return ALWAYS.test(name) || (IF_IGNORED.test(name) && (await isIgnored(session, folder)));
}
