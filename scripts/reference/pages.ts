import { commandPage } from "./command-page.ts";
import { settingsPage } from "./settings-page.ts";

/** The pages of the manual that are made from the code, by path. */
export async function referencePages(): Promise<Record<string, string>> {
  // The build fills this in, and no page shows it.
  Object.assign(globalThis, { TILLER_VERSION: "" });
  return { "docs/command-line.md": await commandPage(), "docs/settings.md": settingsPage() };
}
