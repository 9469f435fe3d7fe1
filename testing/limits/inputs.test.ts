import { compileSchema } from "@tiller/runtime/answer/schema";
import { parseToml, readConfigBytes } from "@tiller/runtime/config/file";
import { parseGoal } from "@tiller/runtime/goals/state";
import { parseFrontMatter } from "@tiller/runtime/support/front-matter";
import { readHistory, remember } from "@tiller/tui/composer/history";
import { expect } from "vitest";
import { hostFor, startAgent } from "../agent.ts";
import { runTiller } from "../cli.ts";
import { makeProject } from "../project.ts";
import { say } from "../script.ts";
import { many, refusing, tryLimits } from "./figures.ts";

const words = (length) =>
  "word "
    .repeat(length / 5 + 1)
    .slice(0, length - 1)
    .concat(".");
const inHome = (entries) => Object.fromEntries(entries.map(([path, text]) => [`../home/.tiller/${path}`, text]));

/** With no model set up, a run that gets past its input says so. */
async function takesInput(refusal, args, { files, stdin }) {
  const { stderr } = await runTiller(makeProject(files), ["-p", "--provider", "nobody", ...args], { stdin });
  expect(stderr).toMatch(new RegExp(`${refusal}|nobody`));
  return !stderr.includes(refusal);
}

function newInstallation() {
  const project = makeProject();
  return { host: hostFor(project), home: project.tillerHome };
}

tryLimits("What you send", {
  "A prompt": refusing(/prompt is over/, async (size) =>
    (await startAgent()).send({ type: "prompt", prompt: words(size) }),
  ),
  "Piped input": (size) => takesInput("Piped input is over", [], { stdin: words(size) }),
  "A file named by `--output-schema` or `plan --set`": (size) =>
    takesInput("it is over", ["Go.", "--output-schema", "schema"], { files: { schema: "{}".padEnd(size) } }),
  "An output schema": refusing(/is over/, (size) => compileSchema({ title: words(size - '{"title":""}'.length) })),
  "A plan": refusing(/plan is over/, async (size) =>
    (await startAgent()).send({ type: "edit_plan", text: words(size) }),
  ),
  "A goal": refusing(/criteria/, (size) => parseGoal("Goal", many(size, String))),
  "One note in memory": refusing(/A note holds/, async (size) =>
    (await startAgent()).send({ type: "remember", text: words(size) }),
  ),
  "All notes in memory": refusing(/memory|notes/i, async (size) => {
    const agent = await startAgent();
    for (let left = size; left > 0; left -= 1500) {
      await agent.send({ type: "remember", text: `${left}`.padEnd(Math.min(left, 1500), "x") });
    }
  }),
  async "The prompt history"(size) {
    const installation = newInstallation();
    for (const text of many(size, String)) await remember(installation, text);
    return (await readHistory(installation)).includes("0");
  },
  async "An entry in the prompt history"(size) {
    const installation = newInstallation();
    await remember(installation, words(size));
    return (await readHistory(installation)).length === 1;
  },
});

/** Whether a turn runs with no warning that says this. */
async function loads(warning, entries) {
  const agent = await startAgent({ files: inHome(entries), script: [say("Done.")] });
  await agent.run();
  const { warnings } = await agent.send({ type: "extensions" });
  return ![...warnings, ...agent.all("notice").map(({ text }) => text)].join().includes(warning);
}

const DOCUMENT = "---\ndescription: Useful\n---\nBody";
const hooked = (event, command) => ({
  config: `[[hooks.${event}]]\ncommand = ${JSON.stringify(command)}`,
  options: { sandbox: false },
  script: (_, index) => say(`Done ${index}.`),
});

tryLimits("Your files", {
  "A config file": refusing(/over the limit/, (size) => {
    const project = makeProject({ config: "#".repeat(size) });
    return readConfigBytes(hostFor(project), `${project.root}/config`);
  }),
  "Nesting in a config file": refusing(/nests/, (size) => parseToml(`a = ${"[".repeat(size)}${"]".repeat(size)}`, "")),
  "A rules file, such as `AGENTS.md`": (size) => loads("is over", [["AGENTS.md", words(size)]]),
  "A skill or command file": (size) => loads("is over", [["commands/big.md", DOCUMENT.padEnd(size)]]),
  "A role file": (size) => loads("is over", [["agents/big.md", DOCUMENT.padEnd(size)]]),
  "Front matter": refusing(/is over/, (size) => parseFrontMatter(`---\na: ${words(size - 4)}\n---\n`, "file")),
  "Skills in a folder": (size) =>
    loads(
      "Only the first",
      many(size, (n) => [`skills/s${n}/SKILL.md`, DOCUMENT]),
    ),
  "Commands in a folder": (size) =>
    loads(
      "Only the first",
      many(size, (n) => [`commands/c${n}.md`, "Body"]),
    ),
  "Roles in a folder": (size) =>
    loads(
      "Only the first",
      many(size, (n) => [`agents/r${n}.md`, "Body"]),
    ),
  async "A hook's text"(size) {
    const agent = await startAgent({ ...hooked("UserPromptSubmit", "cat text"), files: { text: words(size) } });
    await agent.run();
    return agent.model.requests[0].raw.includes(words(size));
  },
  async "A stop hook's objections in a turn"(size) {
    const agent = await startAgent(hooked("Stop", `echo >> runs; [ $(wc -l < runs) -gt ${size} ] || exit 2`));
    return (await agent.run()).status === "done";
  },
});
