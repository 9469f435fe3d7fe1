import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "@tiller/runtime/support/errors";
import { AGENTS, type Agent } from "./agents.ts";
import { Contender, FILE_SETS } from "./contender.ts";
import { bareNode, installedSize, oneReply, promptSize, toolSteps, version } from "./headless.ts";
import { opening, streaming } from "./interactive.ts";
import { isIsolated, rerunIsolated } from "./isolation.ts";
import { figure, markdownTable, pick } from "./report.ts";
import { medians, type Sample } from "./statistics.ts";

type Scenario = (contender: Contender) => Promise<Sample>;
type Standing = { samples: Sample[]; median?: Sample; failed?: string };

const SCENARIOS: Record<string, Scenario> = {
  floor: bareNode,
  version,
  headless: oneReply,
  prompt: promptSize,
  steps: (contender) => toolSteps(contender, FILE_SETS, 0),
  large: (contender) => toolSteps(contender, 3, 50_000),
  tui: opening,
  stream: streaming,
  size: installedSize,
};

const HELP = `npm run bench -- [options]

Times agents against a scripted model, so the figures are their own overhead.

  --agents LIST     of ${Object.keys(AGENTS).join(",")}; by default those that are installed
  --scenarios LIST  of ${Object.keys(SCENARIOS).join(",")}; by default all
  --runs N          measured runs, 5 by default
  --warmup N        runs to discard first, 1 by default
  --node FILE       the Node that runs the agents
  --peers DIR       where the other agents are installed
  --install         install the other agents there, and stop
  --json            print every sample`;

/** Agents take turns, so that a slow spell on the machine falls on them all. One failure voids an agent's figures. */
async function contest(
  scenario: Scenario,
  field: Contender[],
  warmup: number,
  runs: number,
): Promise<Record<string, Standing>> {
  const standings = field.map((contender): [Contender, Standing] => [contender, { samples: [] }]);
  for (let run = 0; run < warmup + runs; run++) {
    for (const [contender, standing] of standings.filter(([, { failed }]) => !failed)) {
      try {
        const sample = await scenario(contender);
        if (run >= warmup) standing.samples.push(sample);
        standing.median = medians(standing.samples);
      } catch (error) {
        Object.assign(standing, { samples: [], median: undefined, failed: messageOf(error) });
        console.error(`${contender.name} failed: ${standing.failed}`);
      }
    }
  }
  return Object.fromEntries(standings.map(([{ name }, standing]) => [name, standing]));
}

function markdown(names: string[], results: Record<string, Record<string, Standing>>): string {
  const rows = Object.entries(results).flatMap(([scenario, standings]) => {
    const metrics = Object.keys(Object.values(standings).find(({ median }) => median)?.median ?? { "": 0 });
    return metrics.map((metric) => [
      `${scenario}: ${metric}`,
      ...names.map((name) => figure(standings[name]?.median?.[metric])),
    ]);
  });
  return markdownTable(["Median", ...names], rows);
}

/** No install script runs, since it would run outside the namespace. */
function install(agents: [string, Agent][], peers: string): number {
  for (const [name, { package: pinned }] of agents) {
    const args = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", join(peers, name)];
    if (pinned) execFileSync("npm", [...args, pinned], { stdio: "inherit" });
  }
  return 0;
}

async function main(): Promise<number> {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values } = parseArgs({
    options: {
      agents: text,
      scenarios: text,
      runs: text,
      warmup: text,
      node: text,
      peers: text,
      install: flag,
      json: flag,
      help: flag,
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const [runs, warmup] = [Number(values.runs ?? 5), Number(values.warmup ?? 1)];
  if (![runs - 1, warmup].every((count) => Number.isInteger(count) && count >= 0))
    throw new Error("--runs takes a whole number from 1, and --warmup one from 0.");
  const peers = resolve(values.peers ?? join(homedir(), ".cache/tiller-bench"));
  const [wanted, scenarios] = [pick(values.agents, AGENTS), pick(values.scenarios, SCENARIOS)];
  if (values.install) return install(wanted, peers);
  const agents = wanted.filter(([name, { entry }]) => existsSync(entry(join(peers, name, "node_modules"))));
  if (agents.length === 0 || (values.agents && agents.length < wanted.length))
    throw new Error("An agent is missing. `npm run build` makes Tiller, and --install fetches the others.");
  if (agents.some(([, agent]) => agent.package) && !isIsolated()) return rerunIsolated();

  const arena = realpathSync(mkdtempSync(join(tmpdir(), "tiller-bench-")));
  process.on("exit", () => rmSync(arena, { recursive: true, force: true, maxRetries: 5 }));
  process.on("SIGINT", () => process.exit(130));
  mkdirSync(join(arena, "bin"));
  symlinkSync(resolve(values.node ?? process.execPath), join(arena, "bin/node"));
  const node = execFileSync(join(arena, "bin/node"), ["-v"], { encoding: "utf8" }).trim();
  const field = agents.map(([name, agent]) => new Contender(name, agent, peers, arena));
  const results: Record<string, Record<string, Standing>> = {};
  for (const [name, scenario] of scenarios) {
    console.error(`Running ${name}`);
    results[name] = await contest(scenario, field, warmup, runs);
  }

  const about = agents.map(([name, agent]) => `${name}: ${agent.package ?? "this build"}; ${agent.about}`);
  const table = markdown(
    field.map(({ name }) => name),
    results,
  );
  if (values.json) console.log(JSON.stringify({ version: 1, model: "scripted", node, runs, about, results }, null, 2));
  else console.log([table, "", `Scripted model, Node ${node}, runs: ${runs}`, ...about].join("\n"));
  return Object.values(results).some((standings) => Object.values(standings).some(({ failed }) => failed)) ? 1 : 0;
}

process.exitCode = await main().catch((error) => {
  console.error(messageOf(error));
  return 2;
});
