import { toolResults } from "@tiller/testing/agent";
import { edit, startWithServers, use } from "@tiller/testing/code/servers";
import { makeProject } from "@tiller/testing/project";
import { say } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";

// In every sample, characters of two, three and four bytes stand before the name that is asked about.
const TYPESCRIPT = {
  name: "typescript-language-server",
  library: "形 状.ts",
  user: "main.ts",
  files: {
    "tsconfig.json": '{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] } }',
    "形 状.ts":
      "\ufeff/* é价😀 */ export function area(n: number): number { return n; }\r\nexport const taken = 1;\r\n",
    "main.ts": 'import { area } from "./形 状";\nconst s = "é价😀😀"; area(1);\nconst old: string = 1;\n',
  },
  breaks: ["area(1)", 'area("x")'],
  mover: ["const s", "\n\nconst s"],
  clash: "taken",
};

const PYTHON = {
  name: "pyright",
  library: "形状.py",
  user: "main.py",
  files: {
    "形状.py": '\ufeffs = "é价😀"; area = abs\r\ntaken = 1\r\n',
    "main.py": 'from 形状 import area, taken\ns = "é价😀😀"; area(1)\nold: str = 1\n',
  },
  breaks: ["area(1)", 'area("x")'],
  mover: ["s = ", "\n\ns = "],
  clash: "taken",
};

describe.each([TYPESCRIPT, PYTHON])("$name", ({ files, library, user, breaks, mover, clash }) => {
  const spot = { path: user, line: 2, symbol: "area" };
  const original: Record<string, string | undefined> = files;

  test("answers look-ups, and after an edit reports only the errors that are new", async () => {
    const agent = await startWithServers({
      files,
      script: [
        use("lookup", { what: "definition", ...spot }),
        use("lookup", { what: "references", ...spot }),
        use("lookup", { what: "hover", ...spot }),
        use("diagnostics", { path: user }),
        edit(user, ...(mover as [string, string])),
        edit(user, ...(breaks as [string, string])),
        say("Done."),
        say("Done."),
      ],
    });
    await agent.run();
    const [definition, references, hover, errors, moved, broken] = toolResults(agent);
    expect(definition).toContain(`${library}:1: `);
    expect(references?.match(/^.*?:\d+/gm)).toEqual([`${user}:1`, `${user}:2`, `${library}:1`]);
    expect(hover).toMatch(/area\(/);
    expect(errors).toMatch(/^1 error:\nmain\.\w+:3: /);
    expect(moved).not.toContain("error");
    expect(broken).toMatch(/\n1 new error:\nmain\.\w+:4: Argument of type[^\n]*$/);
  });

  test("renames across files after a preview, refuses a clash, and undoes as one", async () => {
    const project = makeProject(files);
    const rename = { path: library, line: 1, symbol: "area", to: "面积" };
    const steps = [
      use("rename", { ...rename, to: clash }),
      use("rename", { ...rename, apply: true }),
      use("rename", rename),
      use("rename", { ...rename, apply: true }),
    ];
    const before: string[] = [];
    const agent = await startWithServers({
      project,
      script(_, index) {
        before[index] = project.read(user);
        return steps[index] ?? say("Done.");
      },
    });
    const { changes } = await agent.run();
    const [clashing, unpreviewed, preview] = toolResults(agent);
    expect(clashing).toMatch(/Nothing was renamed\. taken conflicts/);
    expect(unpreviewed).toContain("Preview it first");
    expect(preview).toContain("面积(1)");
    expect(before[3]).toBe(original[user]);
    for (const path of [library, user]) expect(project.read(path)).toBe(original[path]?.replaceAll("area", "面积"));
    await agent.send({ type: "undo", id: changes[0]?.id ?? "" });
    for (const path of [library, user]) expect(project.read(path)).toBe(original[path]);
  });

  test("a rename includes a file that the user made meanwhile, and stops at one changed since the preview", async () => {
    const project = makeProject(files);
    const rename = { path: library, line: 1, symbol: "area", to: "size" };
    const agent = await startWithServers({
      project,
      script(_, index) {
        if (index === 0) return use("diagnostics", { path: user });
        if (index === 1) project.write({ [`new${user}`]: original[user] ?? "" });
        if (index === 2) project.write({ [user]: `${original[user]}\n` });
        return index < 3 ? use("rename", { ...rename, apply: index === 2 }) : say("Done.");
      },
    });
    await agent.run();
    const [, preview, applied] = toolResults(agent);
    expect(preview).toContain(`new${user}:2: `);
    expect(applied).toContain(`${user} has changed since the preview`);
    expect(project.read(library)).toBe(original[library]);
  });
});

test("implementations of an interface are found", async () => {
  const agent = await startWithServers({
    files: {
      ...TYPESCRIPT.files,
      "a.ts": "/* 😀 */ interface Shape { n: 1 }\nclass Dot implements Shape { n: 1 = 1 }\n",
    },
    script: [use("lookup", { what: "implementations", path: "a.ts", line: 1, symbol: "Shape" }), say("Done.")],
  });
  await agent.run();
  expect(toolResults(agent)[0]).toMatch(/^a\.ts:2: class Dot/);
});
