import { TIERS } from "../../protocol/choices.ts";
import type { Request, RequestReply } from "../../protocol/commands.ts";
import { messageOf } from "../../support/errors.ts";
import { type Choice, type Content, plain, type SlashContext } from "../front-end.ts";
import { relayed } from "../relayed.ts";
import { t } from "../words.ts";
import { askForKey, tierChoices } from "./settings.ts";

type Provider = RequestReply<"providers">["providers"][number];
type Endpoint = Omit<Request<"save_setup">, "type">;

const ANY_SERVER = "openai-compatible";

function providerChoice(provider: Provider): Choice<Provider> {
  if (provider.name === ANY_SERVER) {
    return { label: t("A local or custom server"), hint: t("by its address"), value: provider };
  }
  const hint = provider.hasKey ? t("has a key") : provider.needsKey ? "" : t("no key needed");
  return { label: provider.name, hint, value: provider };
}

async function describeEndpoint(context: SlashContext, provider: Provider): Promise<Endpoint | undefined> {
  const { front } = context;
  const endpoint: Endpoint = { provider: provider.name };
  if (provider.hasChinaRegion) {
    const choices = [
      { label: t("Global"), value: "global" as const },
      { label: t("Mainland China"), value: "china" as const },
    ];
    endpoint.region = (await front.choose({ title: t("Where is your account?"), choices }))?.value;
    if (!endpoint.region) return undefined;
  }
  if (provider.name === ANY_SERVER || !provider.baseUrl || !provider.needsKey) {
    const body = [plain(t("For example {0}", "http://localhost:8080/v1"))];
    endpoint.baseUrl = await front.ask({ title: t("Server address"), body, initial: provider.baseUrl });
    if (!endpoint.baseUrl) return undefined;
  }
  const apiKey =
    provider.needsKey && !provider.hasKey
      ? await askForKey(context, provider.name)
      : await front.ask({ title: t("API key"), body: [plain(t("Press Enter to add no new key."))], secret: true });
  return apiKey === undefined ? undefined : { ...endpoint, apiKey: apiKey || undefined };
}

async function nameModel({ client, front }: SlashContext, endpoint: Endpoint, known: string[]): Promise<string> {
  let models = known;
  const body: Content[] = [];
  if (models.length === 0) {
    front.say(t("Asking the server for its models…"));
    try {
      ({ models } = await client.request({ type: "list_models", ...endpoint }));
    } catch (error) {
      body.push(plain(relayed(messageOf(error))));
    }
    front.say("");
  }
  if (models.length > 0) {
    const choices = [...models.map((value) => ({ label: value, value })), { label: t("Another model…"), value: "" }];
    const picked = await front.choose({ title: t("Model"), choices });
    if (picked?.value !== "") return picked?.value ?? "";
  }
  for (;;) {
    const name = await front.ask({ title: t("Model name"), body });
    if (name !== "") return name ?? "";
  }
}

/** Resolves to the endpoint once it has answered, or the user wants it regardless. */
async function testedEndpoint(context: SlashContext, provider: Provider): Promise<Endpoint | undefined> {
  const { client, front } = context;
  const endpoint = await describeEndpoint(context, provider);
  const model = endpoint && (await nameModel(context, endpoint, provider.models));
  if (!endpoint || !model) return undefined;
  front.say(t("Testing {0}…", model));
  const { ok, message } = await client
    .request({ type: "test_model", ...endpoint, model })
    .catch((error: unknown) => ({ ok: false, message: messageOf(error) }));
  front.say("");
  if (ok) return { ...endpoint, model };
  const choices = [
    { label: t("Try again"), value: "again" },
    { label: t("Save it anyway"), value: "save" },
  ];
  const next = await front.choose({ title: t("{0} did not answer", model), body: [plain(relayed(message))], choices });
  if (next?.value === "again")
    return testedEndpoint(context, { ...provider, baseUrl: endpoint.baseUrl ?? provider.baseUrl });
  return next && { ...endpoint, model };
}

async function rememberTier({ client, status, front }: SlashContext): Promise<void> {
  const { backend, reason } = await client.send(status.id, { type: "sandbox_status" });
  const contained = backend !== "none" && backend !== "off";
  const recommended = contained ? "auto" : "default";
  const note = contained
    ? t("Commands run in a sandbox ({0}), and changes can be undone.", backend)
    : `${t("No sandbox is in use here.")} ${reason ?? ""}`;
  const picked = await front.choose({
    title: t("How much may Tiller do without asking?"),
    body: [plain(note)],
    choices: tierChoices(recommended),
    initial: TIERS.indexOf(recommended),
  });
  if (picked) await client.request({ type: "set_config", key: "permissions.mode", value: picked.value });
}

/** The first run: a provider, its key, a tested model and a tier. Leaving a step goes back to the list. */
export async function setUp(context: SlashContext): Promise<void> {
  const { client, status, front } = context;
  const { providers } = await client.request({ type: "providers", cwd: status.cwd });
  const rank = ({ hasKey, name }: Provider): number => (hasKey ? 0 : name === ANY_SERVER ? 1 : 2);
  const choices: Choice<Provider | "demo">[] = providers.toSorted((a, b) => rank(a) - rank(b)).map(providerChoice);
  if (front.watchDemo)
    choices.unshift({ label: t("Watch the demo"), hint: t("scripted, needs no key"), value: "demo" });
  const body = [plain(t("Choose where the model runs."))];
  for (let initial = front.watchDemo ? 1 : 0; ; ) {
    const picked = await front.choose({ title: t("Connect a model"), body, choices, initial });
    if (!picked) return;
    if (picked.value === "demo") return front.watchDemo?.();
    initial = picked.index;
    const endpoint = await testedEndpoint(context, picked.value);
    if (!endpoint) continue;
    const { notes } = await client.request({ type: "save_setup", ...endpoint });
    await rememberTier(context);
    const { model, modelProblem } = await client.send(status.id, { type: "reload" });
    return front.say(relayed([modelProblem ?? t("Now using {0}.", model?.name ?? ""), ...notes].join("\n")));
  }
}
