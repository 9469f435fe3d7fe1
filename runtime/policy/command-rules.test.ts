import { command, NOT_READ_ONLY, outcome, type Setup, yolo } from "@tiller/testing/policy/judging";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { quote } from "../support/text.ts";
import { ruleProblem } from "./rule-syntax.ts";

describe("rules", () => {
  test.each([
    ["git push origin main", "git push --no-force"],
    ["git -C sub commit -m 'a b'", "git commit"],
    ["npm run build -- --watch", "npm run build"],
    ["python -m pytest -k x", "python -m pytest"],
    ["python -m pip install x", "python -m pip install"],
    ["timeout 5 python a.py 1", "python a.py"],
    ["node -e 'f(1)'", "node -e 'f(1)'"],
    ["gh pr view 1", "gh pr view"],
    ["npx cowsay hi", "npx cowsay"],
  ])("%s is remembered as %s", async (text, identity) => {
    expect((await command(text)).rules).toEqual([`bash(${identity})`]);
  });

  test.each(["python", "python - <<E\nx\nE", "echo x | node", "python -u", "npx node", "$A x", "npm run $A"])(
    "%j is never remembered",
    async (text) => expect(await command(text)).toMatchObject({ outcome: "ask", rules: [] }),
  );

  test.each([
    "npm test && touch a",
    "npm test > a",
    "npm test $(touch a)",
    "npm testx",
    "./npm test",
    "PATH=. npm test",
  ])("allowing npm test does not allow %s", async (text) =>
    expect(await outcome(text, { allow: ["bash(npm test)"] })).toBe("ask"),
  );

  test("a rule for a sandboxed command does not let it out", async () => {
    const allow = ["bash(npm test)", "bash(git push)", "bash(curl)"];
    expect((await command("npm test", { allow, unsandboxed: true })).rules).toEqual(["unsandboxed(npm test)"]);
    expect((await command("npm test", { allow, network: true })).rules).toEqual(["network(npm test)"]);
    expect(await outcome("git push 2>&1 | tail", { allow, unsandboxed: true })).toBe("run");
    expect(await outcome("git push; cat ../other/a", { allow, unsandboxed: true, ...yolo })).toBe("ask");
    expect(await outcome("curl example.test", { allow, network: true })).toBe("run");
  });

  test.each([
    ["git push", "git -C sub -c a=b push origin", "deny"],
    ["git push", `env A=1 sh -c 'echo $(/opt/git "pu"sh)'`, "deny"],
    ["git push", "git commit -m push; git stash push; echo git push", "run"],
    ["git push", 'git commit -m "$A"', "run"],
    ["git push", "git $A", "ask"],
    ["git push", "$(echo git) push", "ask"],
    ["rm -rf", "rm -f a -r", "deny"],
    ["rm -rf", "rm -f a", "run"],
    ["rm:*", "find . -name a -exec rm {} +", "deny"],
    ["prisma migrate", "npx prisma migrate reset", "deny"],
  ])("denying %s: %s -> %s", async (pattern, text, expected) => {
    expect(await outcome(text, { ...yolo, deny: [`bash(${pattern})`] })).toBe(expected);
  });

  test("path rules hold for what a command names", async () => {
    const deny = ["read(private/**)", "edit(docs/**)"];
    for (const text of [
      "cat alias/x.txt",
      "cat pr*/*",
      "git show HEAD:private/x.txt",
      "cd docs && echo > a",
      "rm -r docs",
    ])
      expect(await outcome(text, { ...yolo, deny })).toBe("deny");
  });

  test.each(["git reset --hard", "git clean -fd", "git push -f", "git push origin +main", "git push origin :old"])(
    "%s asks in every tier, until a rule names its subcommand",
    async (text) => {
      const { outcome, rules } = await command(text, { ...yolo, allow: ["bash", "bash(git)"] });
      expect(outcome).toBe("ask");
      expect((await command(text, { allow: [`bash(git ${text.split(" ")[1]})`] })).outcome).toBe("run");
      expect((await command(text, { allow: rules })).outcome).toBe("run");
    },
  );

  test.each([
    ["git reset", "git reset --hard"],
    ["git reset", "git reset --mixed --hard"],
    ["git push", "git push -f"],
    ["git push", "git push --no-force origin +main"],
    ["git stash", "git stash clear"],
    ["git -c http.version=HTTP/1.1 push", "git -c http.version=HTTP/1.1 push --force"],
    ["git --work-tree=. reset", "git --work-tree=. reset --hard"],
  ])("always allowing %s does not allow %s", async (mild, destructive) => {
    const allow = (await command(mild)).rules;
    expect(await outcome(mild, { allow })).toBe("run");
    expect(await outcome(destructive, { ...yolo, allow })).toBe("ask");
  });

  test("a rule that stops short of the subcommand allows no destructive one", async () => {
    const setup = { ...yolo, allow: ["bash(git -C sub)"] };
    expect(await outcome("git -C sub push --force", setup)).toBe("ask");
  });

  test.each(["", "bash(git push", "bash()", "bash(a && b)", "bash(a 'b)", "bash(git *x)", "todo(x)", "read(!a)"])(
    "%j is not a rule",
    (text) => expect(ruleProblem(text)).toContain("is not a rule"),
  );

  test.each([
    ["npm test", {}, "--permission-mode accept-edits"],
    ["touch a", {}, "--allow 'bash(touch)'"],
    ["$A", {}, "--permission-mode auto"],
    ["ls", { sandbox: "none" }, "--no-sandbox"],
  ] as [string, Setup, string][])("the remedy for %s", async (text, setup, remedy) => {
    expect((await command(text, setup)).remedy).toBe(remedy);
  });
});

describe("properties", () => {
  const seeded = { seed: 7, numRuns: 300 };
  const wrappings = [
    (text: string) => `ls && { ${text}\n}`,
    (text: string) => `(${text}\n) | cat`,
    (text: string) => `echo "$( ${text}\n)"`,
    (text: string) => `timeout 9 bash -c ${quote(text)}`,
    (text: string) => `for i in 1 2; do ${text}\ndone`,
    (text: string) => `eval ${quote(text)}`,
  ];
  const wrapped = (texts: string[]) =>
    fc
      .tuple(fc.constantFrom(...texts), fc.array(fc.constantFrom(...wrappings), { maxLength: 4 }))
      .map(([text, wraps]) => wraps.reduce((inner, wrap) => wrap(inner), text));

  test("no wrapping makes a command read-only or hides it from a deny rule", async () => {
    const writes = fc.asyncProperty(wrapped(NOT_READ_ONLY), async (text) => (await command(text)).access.writes);
    await fc.assert(writes, seeded);
    const denies = async (text: string) => (await outcome(text, { ...yolo, deny: ["bash(git push)"] })) === "deny";
    await fc.assert(fc.asyncProperty(wrapped(["git push"]), denies), seeded);
  });

  test("a saved rule is valid, and matches the command it came from", async () => {
    const known =
      "git npm python node run -m -c -C reset --hard push -f a.py sudo rm cat ../other/a > && | * A=1 PATH=x";
    const word = fc.oneof({ arbitrary: fc.constantFrom(...known.split(" ")), weight: 4 }, fc.string().map(quote));
    const text = fc.array(word, { minLength: 1, maxLength: 6 }).map((words) => words.join(" "));
    const matches = async (text: string, network: boolean, unsandboxed: boolean) => {
      const { rules } = await command(text, { network, unsandboxed });
      expect(rules.map(ruleProblem).filter(Boolean)).toEqual([]);
      if (rules.length > 0) expect(await outcome(text, { network, unsandboxed, allow: rules })).toBe("run");
    };
    await fc.assert(fc.asyncProperty(text, fc.boolean(), fc.boolean(), matches), { ...seeded, numRuns: 1500 });
  });

  test("any text gets a verdict", async () => {
    const piece = fc.constantFrom(..."$(){}[]<>|&;'\"`\\*~=#! \nax/".split(""), "cd ", "if ", "<<", "find ", "env ");
    const judged = async (text: string) => ["run", "ask", "deny"].includes(await outcome(text));
    await fc.assert(fc.asyncProperty(fc.string({ unit: piece, maxLength: 30 }), judged), { ...seeded, numRuns: 1500 });
  });
});
