import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "@tiller/runtime/support/errors";
import { figure, markdownTable, pick } from "../report.ts";
import type { Cost } from "./feature.ts";
import { INTERFACES, type Interface } from "./interfaces.ts";
import { SCENARIOS, type Scenario } from "./scenarios.ts";
import { Stage } from "./stage.ts";

const HELP = `npm run bench:scale -- [options]

Times each feature through each interface at the usual size and at ten times it, against a scripted model.

  --scenarios LIST   of ${Object.keys(SCENARIOS).join(",")}; by default all
  --interfaces LIST  of ${Object.keys(INTERFACES).join(",")}; by default all
  --inputs DIR       keep the generated inputs here, and use those that are there
  --shrink N         divide every size by this
  --json             print JSON`;

/** By feature, then by interface: the cost at each size. */
type Costs = Record<string, Record<string, Cost[]>>;

async function measure(
  folder: string,
  scenario: Scenario,
  sizes: number[],
  faces: [string, Interface][],
): Promise<Costs> {
  const costs: Costs = {};
  for (const [column, size] of sizes.entries()) {
    const stage = new Stage(`${folder}-${size}`, scenario, size);
    for (const [faceName, face] of faces) {
      console.error(`${size} ${scenario.unit}, ${faceName}`);
      await stage.measure(face, { name: "fills the code cache", steps: [] });
      for (const feature of scenario.features(size, stage.cwd)) {
        if (feature.only && feature.only !== faceName) continue;
        try {
          for (const [name, cost] of await stage.measure(face, feature)) {
            const row = costs[name]?.[faceName] ?? [];
            row[column] = cost;
            costs[name] = { ...costs[name], [faceName]: row };
          }
        } catch (error) {
          console.error(`${feature.name} failed: ${messageOf(error)}`);
          process.exitCode = 1;
        }
      }
    }
  }
  return costs;
}

function markdown(title: string, costs: Costs): string {
  const rows = Object.entries(costs).flatMap(([name, byFace]) =>
    Object.entries(byFace).map(([face, [usual, large]]) => {
      const both = (key: keyof Cost): string =>
        (usual ?? large)?.[key] === undefined ? "" : `${figure(usual?.[key])} → ${figure(large?.[key])}`;
      const growth = usual && large ? (large.ms / usual.ms).toFixed(1) : "";
      return [`${name}: ${face}`, both("ms"), growth, both("cpuMs"), both("peakMegabytes")];
    }),
  );
  return `${markdownTable([title, "ms", "Times", "CPU ms", "Peak MB"], rows)}\n`;
}

async function main(): Promise<void> {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const options = { scenarios: text, interfaces: text, inputs: text, shrink: text, json: flag, help: flag };
  const { values } = parseArgs({ options });
  if (values.help) return console.log(HELP);
  const [scenarios, faces] = [pick(values.scenarios, SCENARIOS), pick(values.interfaces, INTERFACES)];
  const shrink = Number(values.shrink ?? 1);
  if (!(shrink >= 1 && shrink <= 100)) throw new Error("--shrink takes a number from 1 to 100.");
  if (values.inputs) mkdirSync(values.inputs, { recursive: true });
  const inputs = realpathSync(values.inputs ?? mkdtempSync(join(tmpdir(), "tiller-scale-")));
  if (!values.inputs) process.on("exit", () => rmSync(inputs, { recursive: true, force: true, maxRetries: 5 }));
  process.on("SIGINT", () => process.exit(130));

  const results: Record<string, { sizes: number[]; unit: string; costs: Costs }> = {};
  for (const [name, scenario] of scenarios) {
    const { size, unit } = scenario;
    const sizes = [size, size * 10].map((whole) => Math.ceil(whole / shrink));
    const costs = await measure(join(inputs, name), scenario, sizes, faces);
    results[name] = { sizes, unit, costs };
    if (!values.json) console.log(markdown(`${name}: ${sizes.join(" → ")} ${unit}`, costs));
  }
  const about = { version: 1, model: "scripted", node: process.version };
  console.log(values.json ? JSON.stringify({ ...about, results }, null, 2) : `Scripted model, Node ${about.node}`);
}

await main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 2;
});
