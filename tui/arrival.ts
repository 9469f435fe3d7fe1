import type { App } from "./app.ts";

async function chooseSession(app: App): Promise<string | undefined> {
  const [{ pickSession }, { frontEndOf }] = await Promise.all([
    import("@tiller/runtime/presentation/slash/sessions"),
    import("./front-end.ts"),
  ]);
  return pickSession(app.client, await frontEndOf(app), app.options.cwd);
}

export async function openFirstSession(app: App): Promise<void> {
  const { resume, worktree } = app.options.start;
  const id = resume === true ? await chooseSession(app) : resume;
  await (id ? app.sessions.resume(id) : app.sessions.begin(worktree));
}

async function offerTrust(app: App): Promise<void> {
  const [settings, { slashContext }] = await Promise.all([
    import("@tiller/runtime/presentation/slash/settings"),
    import("./actions.ts"),
  ]);
  const [context, { dialogs }] = await Promise.all([slashContext(app), app.loadViews()]);
  await settings.offerTrust({ ...context, front: { ...context.front, choose: (menu) => dialogs.choose(menu, true) } });
}

/** Offers whatever is missing, then sends the prompt from the command line. */
export async function greet(app: App): Promise<void> {
  const { prompt, attachments, options } = app.options.start;
  const feed = await app.sessions.current();
  // Config that waits for trust always comes with a warning.
  if (feed.status.warnings.length > 0 && !options.trust) await offerTrust(app);
  const { model, warnings } = await feed.refresh();
  if (warnings.length > 0) {
    const { relayed } = await import("@tiller/runtime/presentation/relayed");
    app.say(relayed(warnings.join("\n")));
  }
  if (prompt) {
    await (await import("./submit.ts")).submit(app, "prompt", { text: prompt, whole: prompt, images: [], attachments });
    return;
  }
  for (const path of attachments) app.composer.draft.insert(`@"${/^[/~]/.test(path) ? path : `./${path}`}" `);
  if (!model && feed.status.turns === 0) await (await import("./actions.ts")).slash(app, "setup", "");
}
