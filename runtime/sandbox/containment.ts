import type { Host } from "../ports/host.ts";
import type { Containment } from "../ports/shell.ts";
import { rootsOf } from "../session/workspace.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { absolutePath, ancestorsOf, isWithin, movedPath } from "../support/paths.ts";
import type { CommandAccess } from "../tools/tool.ts";
import { sandboxEnvironment } from "./environment.ts";
import { offerPackages } from "./packages.ts";
import { credentialPaths, NEEDED_IN_RUN, searchPath } from "./places.ts";
import { nestedAt, repositoryAt } from "./repository.ts";
import type { Site } from "./site.ts";

export interface Confinement {
  env: Record<string, string>;
  containment: Containment;
  /** What must be as it was once the command ends, even where it does not exist yet. */
  controls: string[];
  /** Git folders that the command was not meant to write. */
  closedStores: string[];
}

const UNBUNDLED = ["koffi", "@koromix", "@vscode", "@lydell"];

const inAny = (folders: readonly string[], path: string): boolean => folders.some((folder) => isWithin(folder, path));

/** /tmp and /run are out of view, but a project, a home folder or a toolchain may live there. */
async function stillNeeded(site: Site, paths: string[], env: Record<string, string>): Promise<string[]> {
  const named = Object.values(env).flatMap((value) => (value.includes("/tmp/") ? value.split(":") : []));
  const inTmp = [...paths, site.host.system.homeDirectory, ...named].flatMap(
    (path) => /^\/tmp\/(?!\.\.?(?:\/|$))[^/]+/.exec(path) ?? [],
  );
  const resolver = await unlessUnreachable(site.host.files.realPath("/etc/resolv.conf"));
  const inRun = [...searchPath(site.host), resolver ?? ""].filter((path) => path.startsWith("/run/"));
  return [...inTmp, ...inRun, ...NEEDED_IN_RUN];
}

function configuredPath({ host, workspace }: Site, path: string): string {
  return absolutePath(path, workspace.root, host.system.homeDirectory);
}

async function hostAccess(site: Site, writable: string[]): Promise<Pick<Containment, "hostPorts" | "hostSockets">> {
  const { host, config } = site;
  const access = { hostPorts: [] as number[], hostSockets: [] as string[] };
  for (const target of host.grants.network && config.sandbox.network !== "never" ? config.sandbox.host : []) {
    const path = configuredPath(site, `${target}`);
    if (Number(target)) access.hostPorts.push(Number(target));
    // Where commands write, a link may have taken the place of the socket that was granted.
    else if (!inAny(writable, path) || (await host.files.realPath(path)) === path) access.hostSockets.push(path);
  }
  return access;
}

/** A copy's files are merged back, so a hooks folder of the original must be as safe there. */
async function copiedControls({ host, workspace }: Site, from: string): Promise<string[]> {
  const { controls } = await repositoryAt(host, from);
  return controls
    .filter((path) => isWithin(from, path) && !isWithin(`${from}/.git`, path))
    .map((path) => movedPath({ from, to: workspace.root }, path));
}

/** Tiller loads its code as it goes, outside the sandbox. These packages are not in the bundle. */
function ownProgram({ system: { assetDirectory } }: Host, opened: readonly string[]): string[] {
  if (!inAny(opened, assetDirectory)) return [];
  const packages = [...ancestorsOf(assetDirectory)].flatMap((folder) =>
    UNBUNDLED.map((name) => `${folder}/node_modules/${name}`),
  );
  return [assetDirectory, ...packages];
}

export function hasNetwork({ host, config }: Pick<Site, "host" | "config">, access: CommandAccess): boolean {
  return access.network && host.grants.network && config.sandbox.network !== "never";
}

/** The one policy: what a command that was granted `access` may do and see. `nested` are further repositories. */
export async function confine(site: Site, access: CommandAccess, nested: readonly string[] = []): Promise<Confinement> {
  const { host, config, workspace, temp } = site;
  const folders = rootsOf(workspace);
  const repositories = await Promise.all(folders.map((folder) => repositoryAt(host, folder)));
  const stores = repositories.flatMap(({ store }) => store ?? []);
  const inner = await Promise.all(nested.map((tree) => nestedAt(host, tree)));
  const extra = config.sandbox.writable
    .map((path) => configuredPath(site, path))
    .filter((path) => !inAny(folders, path));
  const opened = (access.writes ? [...folders, ...extra, ...(access.git ? stores : [])] : []).filter((path) =>
    host.grants.canWrite(path),
  );
  const { original, shared = [] } = workspace.copy ?? {};
  const controls = [
    ...(original ? await copiedControls(site, original.root) : []),
    ...folders.map((folder) => `${folder}/.tiller`),
    ...[...repositories, ...inner].flatMap(({ controls }) => controls),
  ];
  const closedStores = access.git ? [] : [...stores, ...inner.flatMap(({ store }) => store ?? [])];

  const network = hasNetwork(site, access);
  const packages = await offerPackages(site, network);
  const inherited = sandboxEnvironment(site, network);
  const borrowed = [...shared, ...(original?.linked ?? [])];
  const needed = await stillNeeded(site, [...folders, ...stores], inherited);
  const isLocked = (path: string): boolean => inAny(folders, path) && !folders.some((folder) => isWithin(path, folder));
  return {
    env: { ...inherited, ...packages.env },
    controls: controls.filter((path) => inAny(opened, path) && path !== site.home),
    closedStores,
    containment: {
      writable: [...opened, ...packages.writable],
      readOnly: [...closedStores, ...controls, ...ownProgram(host, opened)],
      hidden: [
        site.home,
        // So that a test which would import the original's code fails, rather than passes on the wrong code.
        ...(original ? [original.root] : []),
        ...credentialPaths(host),
        ...packages.hidden,
        ...site.denied.filter((path) => !isLocked(path)),
      ],
      locked: site.denied.filter(isLocked),
      readable: [
        ...new Set([
          ...folders,
          ...stores,
          ...site.shown,
          ...borrowed,
          `${host.system.homeDirectory}/.gitconfig`,
          ...needed,
        ]),
      ],
      scratch: packages.scratch,
      temp,
      network,
      ...(await hostAccess(site, [...folders, ...extra, ...packages.writable, temp])),
    },
  };
}
