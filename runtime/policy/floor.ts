import { dirname } from "../support/path-syntax.ts";
import { isWithin } from "../support/paths.ts";
import { type Concern, refused } from "./concerns.ts";
import type { Target } from "./judge-path.ts";
import { isTillersOwn } from "./places.ts";
import type { Scope } from "./scope.ts";

/** On macOS, /etc and /var are links into /private, and names ignore case. */
const SYSTEM_FOLDER =
  /^\/(?:bin|boot|dev|home|lib|lib64|opt|sbin|usr|usr\/(?:bin|lib|sbin)|(?:private\/)?(?:etc|var)|private|Users|System|Library|Applications|Volumes)$/i;

/** Names under /dev that are streams, not hardware. */
export function isStream(path: string): boolean {
  return /^\/dev\/(?:null|zero|full|u?random|tty|std(?:in|out|err)|fd\/\d+)$/.test(path);
}

export function forbidden(what: string): Concern {
  return refused(`Tiller never ${what}, whatever the tier or the rules.`);
}

export function floorForWrite(scope: Scope, { kind, real }: Target): Concern | undefined {
  const removes = kind === "replace";
  if (removes && (isWithin(real.toLowerCase(), scope.userHome.toLowerCase()) || SYSTEM_FOLDER.test(real)))
    return forbidden("wipes the root folder, a system folder or the home folder");
  if (/^\/dev\/(?!shm\/|tcp\/|udp\/)/.test(real)) return forbidden("writes to a device");
  const projectConfig =
    /\/\.tiller\/config\.toml$/i.test(real) ||
    (removes && /\/\.tiller$/i.test(real) && dirname(real) === scope.workspace.root);
  if (isTillersOwn(scope, real) || projectConfig || (removes && isWithin(real, scope.tillerHome)))
    return forbidden("changes its own configuration, keys or records");
  return undefined;
}
