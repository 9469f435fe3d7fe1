import { t } from "@tiller/runtime/presentation/words";
import { runTui } from "@tiller/tui/run";
import type { CliContext } from "./command.ts";
import { DemoRouter } from "./demo-router.ts";
import { print } from "./print.ts";
import type { Start } from "./task.ts";

export async function runInteractive(context: CliContext, start: Start): Promise<number> {
  const { host, cwd, home } = context;
  const client = new DemoRouter(context.client);
  const resume = start.continueLast ? await (await import("./target.ts")).lastSession(context) : start.resume;
  const { code, session } = await runTui({
    client,
    cwd,
    home,
    host,
    start: { ...start, resume },
    prepareDemo: async () => client.add(await (await import("./demo-project.ts")).prepareDemo(host)),
  }).finally(() => client.closeDemos());
  if (session && !client.isDemo(session)) print(t("Resume with: {0}", `tiller -r ${session}`));
  return code;
}
