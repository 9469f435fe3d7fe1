import type { RequestReply } from "@tiller/runtime/protocol/commands";
import type { Endpoint } from "@tiller/runtime/protocol/setup";
import { TillerError } from "@tiller/runtime/support/errors";
import { type Command, Option } from "commander";
import type { CliContext, WithContext } from "../command.ts";
import { report, warn } from "../print.ts";
import { ask, confirm } from "../questions.ts";
import { readPipedInput } from "../stdin.ts";

type Provider = RequestReply<"providers">["providers"][number];

interface SetupOptions extends Partial<Omit<Endpoint, "apiKey">> {
  keyStdin?: boolean;
  checkApi?: boolean;
  json?: boolean;
}

const MOST_MODELS_SHOWN = 20;

async function askUntilAnswered(question: string): Promise<string> {
  return (await ask(question)) || askUntilAnswered(question);
}

/** By number or by name; Enter takes the first. With `open`, a name outside the list is accepted too. */
async function choose(what: string, choices: string[], open = false): Promise<string> {
  if (choices.length === 0) return askUntilAnswered(`${what}: `);
  warn(choices.map((choice, index) => `${String(index + 1).padStart(3)}. ${choice}`).join("\n"));
  for (;;) {
    const answer = (await ask(`${what} [${choices[0]}]: `)) || "1";
    const named = choices.find((choice) => choice.toLowerCase() === answer.toLowerCase());
    const chosen = /^\d+$/.test(answer) ? choices[Number(answer) - 1] : (named ?? (open ? answer : undefined));
    if (chosen) return chosen;
    warn(`Type a name from the list, or a number from 1 to ${choices.length}.`);
  }
}

async function askForKey({ hasKey, needsKey, keyVariable }: Provider): Promise<string | undefined> {
  const onEnter = hasKey ? "keeps the present one" : needsKey ? `leaves it to ${keyVariable}` : "for none";
  return (await ask(`API key (not shown; Enter ${onEnter}): `, { hidden: true })) || undefined;
}

async function modelsAt({ client }: CliContext, endpoint: Endpoint): Promise<string[]> {
  try {
    return (await client.request({ type: "list_models", ...endpoint })).models.slice(0, MOST_MODELS_SHOWN);
  } catch (error) {
    if (!(error instanceof TillerError)) throw error;
    warn(error.message);
    return [];
  }
}

/** Asks for whatever the flags left open. */
async function interview(context: CliContext, given: Partial<Endpoint>): Promise<Endpoint> {
  const { providers } = await context.client.request({ type: "providers", cwd: context.cwd });
  const ready = [...providers.filter(({ hasKey }) => hasKey), ...providers.filter(({ hasKey }) => !hasKey)];
  const endpoint = {
    ...given,
    provider:
      given.provider ??
      (await choose(
        "Provider",
        ready.map(({ name }) => name),
      )),
  };
  const named = (wanted: string): Provider | undefined => providers.find(({ name }) => name === wanted);
  const provider = named(endpoint.provider) ?? (endpoint.baseUrl ? named("openai-compatible") : undefined);
  if (!provider) return endpoint;
  if (provider.hasChinaRegion && !endpoint.region && !endpoint.baseUrl) {
    warn("A key works only in the region where it was made.");
    endpoint.region = (await choose("Region", ["global", "china"])) === "china" ? "china" : "global";
  }
  if (!provider.baseUrl) endpoint.baseUrl ??= await askUntilAnswered("Base URL: ");
  else if (!provider.needsKey) endpoint.baseUrl ??= (await ask(`Base URL [${provider.baseUrl}]: `)) || undefined;
  endpoint.apiKey = await askForKey(provider);
  endpoint.model ??= await choose(
    "Model",
    provider.models.length > 0 ? provider.models : await modelsAt(context, endpoint),
    true,
  );
  return endpoint;
}

async function setup(context: CliContext, { keyStdin, checkApi, json, ...flags }: SetupOptions): Promise<number> {
  const { client, cwd, home } = context;
  const { provider, region, baseUrl, model } = flags;
  const given = { provider, region, baseUrl, model };
  const interactive = process.stdin.isTTY && !json;
  let endpoint: Endpoint;
  if (interactive) endpoint = await interview(context, given);
  else if (provider) endpoint = { ...given, provider, apiKey: keyStdin ? await readPipedInput(true) : undefined };
  else throw new TillerError("usage", "Without a terminal, pass --provider NAME, and a key with --key-stdin.");

  if (checkApi || (interactive && (await confirm("Send one tiny request to test it?")))) {
    const { ok, message } = await client.request({ type: "test_model", ...endpoint });
    warn(message);
    if (!ok && !(interactive && (await confirm("Save it anyway?"))))
      throw new TillerError("failed", "Nothing was saved.");
  }
  const { notes } = await client.request({ type: "save_setup", ...endpoint });
  for (const note of notes) warn(note);
  const saved = (await client.request({ type: "providers", cwd })).providers.find(
    ({ name }) => name === endpoint.provider,
  );
  report(
    { provider: saved, file: `${home}/config.toml` },
    { json },
    ({ file }) => `Saved ${endpoint.provider} as the default in ${file}.`,
  );
  if (saved?.needsKey && !saved.hasKey)
    warn(`It has no key yet: set ${saved.keyVariable}, or pipe one in with --key-stdin.`);
  return 0;
}

export function register(program: Command, withContext: WithContext): void {
  program
    .command("setup")
    .description("choose a provider and model, and store a key")
    .option("--provider <name>", "a preset, or a new name with --base-url")
    .addOption(new Option("--region <region>", "where a preset has both").choices(["global", "china"]))
    .option("--base-url <url>", "a local server or gateway")
    .option("--model <id>", "the default model")
    .option("--key-stdin", "read the API key from standard input")
    .option("--check-api", "send one tiny request first, and save nothing if it fails")
    .option("--json", "print JSON, and ask nothing")
    .action((options: SetupOptions) => withContext((context) => setup(context, options)));
}
