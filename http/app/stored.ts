import type { SideChat } from "@tiller/runtime/presentation/side-chat";

export interface Draft {
  text: string;
  /** Already uploaded. */
  files: { name: string; path: string }[];
}

/** What the browser keeps between visits. */
interface Stored {
  /** Stands in for the token, until the server stops. */
  pass: string;
  session: string;
  panel: string;
  theme: "light" | "dark";
  language: string;
  sidebarHidden: boolean;
  askedToNotify: boolean;
  collapsed: string[];
  sideChats: Record<string, SideChat>;
  [draft: `draft ${string}`]: Draft;
  /** A project's session in which nothing has happened yet. */
  [blank: `blank ${string}`]: string;
}

const PREFIX = "tiller.1.";

export function recall<Key extends keyof Stored>(key: Key): Stored[Key] | undefined {
  return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") ?? undefined;
}

export function keep<Key extends keyof Stored>(key: Key, value: Stored[Key] | undefined): void {
  if (value === undefined) localStorage.removeItem(PREFIX + key);
  else localStorage.setItem(PREFIX + key, JSON.stringify(value));
}

/** Hears when another tab changes the value. */
export function onKept(key: keyof Stored, listener: () => void): void {
  addEventListener("storage", (event) => [PREFIX + key, null].includes(event.key) && listener());
}
