import { generateKeyPairSync } from "node:crypto";
import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";
import { redactLooseKeyLines } from "./loose-key-lines.ts";
import { addsMarker } from "./redact.ts";
import { isSecretFile, isSecretVariable } from "./secret-names.ts";
import { redactShapes } from "./secret-shapes.ts";
import { envEntries, secretsIn } from "./secret-values.ts";

const RANDOM = "q7Xf2Lm9Rt4Vb8Nc3Hs6Kd1Zw5Pj0YgA";
const words = (text: string) => text.split(" ");

describe("what counts as secret", () => {
  test("variables", () => {
    const secret = words("OPENAI_API_KEY GH_TOKEN PGPASSWORD db_pass MYSQL_PWD clientSecret AWS_SECRET_ACCESS_KEY");
    const plain = words(
      "PWD PATH GIT_CONFIG_KEY_0 GIT_AUTHOR_NAME MAX_TOKENS TOKENIZERS_PARALLELISM KEYBOARD TOKEN_FILE",
    );
    expect([...secret, ...plain].filter(isSecretVariable)).toEqual(secret);
  });

  test("files", () => {
    const secret = words(".env .ENV .env.local prod.env id_ed25519 server.key privkey.pem .netrc");
    const plain = words(".env.example .env.local.sample example.env env.ts .environment id_rsa.pub ca.pem keys.ts");
    expect([...secret, ...plain].filter(isSecretFile)).toEqual(secret);
  });

  test("values, however the dotenv file is written", () => {
    const text = [
      "export A_KEY='first-v4lue' # note",
      'B_TOKEN = "second#v4lue"',
      "",
      "C_SECRET=third-v4lue # note",
      "DATABASE_URL=postgres://app:f0urth@value@db/app",
      "DB_PASSWORD=postgres",
      "OTHER_URL=postgres://postgres:postgres@db/app",
      "SSH_KEY=/home/me/.ssh/id_ed25519",
      "APP_NAME=fifth-v4lue",
    ].join("\r\n");
    const found = envEntries(text).flatMap(([name, value]) => secretsIn(name, value));
    expect(found).toEqual(["first-v4lue", "second#v4lue", "third-v4lue", "f0urth@value"]);
  });

  test.each([
    `key: sk-${RANDOM}`,
    `"a\\nghp_${RANDOM}"`,
    `\x1b[31mghp_${RANDOM}`,
    `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${RANDOM}`,
    `pkg/.env:3:SESSION_SECRET=${RANDOM}`,
    `https://me:${RANDOM}@example.test/a.git`,
    `1\t-----BEGIN RSA ${"PRIVATE"} KEY-----\n2\t${RANDOM}${RANDOM}\n3\t${RANDOM}`,
  ])("token shapes (%#)", (text) => {
    expect(redactShapes(text)).not.toContain(RANDOM);
    expect(addsMarker(text, redactShapes(text))).toBe(true);
  });

  test.each([
    'const API_KEY = process.env.OPENAI_API_KEY; token=response.json.access_token; class="sk-folding-cube-with-long-name"',
    "npm_config_registry_mirror_url hf_hub_download_with_retries task-a1b2c3d4e5f6a7b8c9d0e1f2",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b sha512-q7Xf2Lm9Rt4Vb8Nc3Hs6Kd1Zw5Pj0YgA== AKIAIOSFODNN7EXAMPLE",
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePrivateKeyInformation(pem);',
    "sign(private_key=Ed25519PrivateKeyLoader, token_class=OAuth2PasswordBearer, auth=Base64EncodedCredentials)",
    "npm_package_dependencies_React18 hf_Llama2_tokenizer_config_path",
  ])("ordinary source is left alone (%#)", (text) => expect(redactShapes(text)).toBe(text));

  test.each(["sk-", "eyJa-", "A_KEY=", "=", "://a:", "a", "-----BEGIN PRIVATE KEY-----"])(
    "megabytes of %j pass through",
    (piece) => {
      const text = piece.repeat(3_000_000 / piece.length);
      expect(redactShapes(text).length).toBe(text.length);
    },
  );
});

describe("in a session", () => {
  test("no secret reaches the model or the log, and source that shares a word with one can be edited", async () => {
    const secrets = ["r00t-dotenv-value", "n3sted-dotenv-value", "inh3rited-value", "st0red-provider-key"];
    const agent = await startAgent({
      options: { sandbox: false },
      env: { DEPLOY_TOKEN: "inh3rited-value" },
      files: {
        ".env": "\ufeffAPP_SECRET=r00t-dotenv-value\r\nDB_PASSWORD=postgres\r\nDEV_KEY=dev-0nly-key\r\n",
        ".env.example": "DEV_KEY=dev-0nly-key\n",
        "apps/api/.env": "API_TOKEN=n3sted-dotenv-value\n",
        "notes.txt": "inh3rited-value st0red-provider-key\n",
        "db.js": 'connect("postgres", "dev-0nly-key");\n',
        "../home/.tiller/keys.json": JSON.stringify({ version: 1, keys: { other: { key: "st0red-provider-key" } } }),
      },
      script: [
        call("read", { path: ".env" }),
        call("grep", { pattern: "APP_SECRET|DEV_KEY" }),
        call("bash", { command: "grep -rh -e - ." }),
        call("read", { path: "db.js" }),
        call("edit", { path: "db.js", edits: [{ old: '"postgres", "dev-0nly-key"', new: '"sqlite"' }] }),
        say("Done."),
      ],
    });
    await agent.run();

    const [read, grep, printed, source] = agent.all("tool_finished").map(({ text }) => text);
    expect(read).toContain("holds secrets");
    expect(grep).not.toContain("APP_SECRET");
    expect(printed).toContain("API_TOKEN=[redacted:API_TOKEN]");
    expect(source).toContain('"postgres", "dev-0nly-key"');
    expect(agent.project.read("db.js")).toBe('connect("sqlite");\n');
    const log = agent.project.read(`${agent.project.tillerHome}/sessions/${agent.id}/events.jsonl`);
    for (const secret of secrets) expect(log + agent.model.requests.at(-1)?.raw).not.toContain(secret);
  });

  test("a value added mid-session is redacted, and a marker is never written back", async () => {
    const agent = await startAgent({
      options: { sandbox: false },
      files: { ".env": "A=1\n", "more.txt": "l4ter-value" },
      script: [
        call("bash", { command: 'echo "NEW_KEY=$(cat more.txt)" >> .env; cat .env' }),
        call("bash", { command: "echo 'NEW_KEY=[redacted:NEW_KEY]' > .env" }),
        say("Done."),
      ],
    });
    await agent.run();

    expect(agent.all("tool_finished")[0]?.text).toContain("NEW_KEY=[redacted:NEW_KEY]");
    expect(agent.project.read(".env")).toBe("A=1\nNEW_KEY=l4ter-value\n");
  });
});

test("no piece of a secret shows where a long line is cut", async () => {
  const withKeyAt = (column: number) => `${" ".repeat(column)}${RANDOM} ${"z".repeat(12_000)}\n`;
  const agent = await startAgent({
    env: { SHOP_TOKEN: RANDOM },
    files: {
      "read.txt": withKeyAt(1984),
      "grep.txt": `${RANDOM}${" ".repeat(134)}needle${withKeyAt(228)}`,
      "edit.txt": `word${withKeyAt(280)}`,
    },
    script: [
      {
        calls: [
          { name: "read", args: { path: "read.txt" } },
          { name: "read", args: { path: "read.txt", column: 2001 } },
          { name: "grep", args: { pattern: "needle" } },
          { name: "edit", args: { path: "edit.txt", edits: [{ old: "word absent", new: "x" }] } },
        ],
      },
      say("Done."),
    ],
  });
  await agent.run();
  const results = agent.model.requests[1].results.map(({ text }) => text);
  expect(results.map((text) => text.split("[redacted:SHOP_TOKEN]").length - 1)).toEqual([1, 1, 2, 1]);
  for (const piece of [RANDOM.slice(0, 6), RANDOM.slice(-6)]) expect(results.join()).not.toContain(piece);
});

test("a key from api_key_command is redacted", async () => {
  const agent = await startAgent({
    config: `[providers.openai-compatible]\napi_key_command = "echo ${RANDOM}"\n`,
    env: { TILLER_API_KEY: "" },
    files: { "notes.txt": `use ${RANDOM}\n` },
    script: [call("read", { path: "notes.txt" }), say("Done.")],
  });
  await agent.run();
  expect(agent.model.requests[1].headers.authorization).toContain(RANDOM);
  expect(agent.model.requests[1].results[0].text).toBe("1\tuse [redacted:API_KEY]");
});

test("a page that begins inside a private key shows none of it", async () => {
  const body = `${RANDOM}${RANDOM}\n`.repeat(25);
  const agent = await startAgent({
    files: { "deploy.txt": `-----BEGIN PRIVATE KEY-----\n${body}-----END PRIVATE KEY-----\nafter\n` },
    script: [call("read", { path: "deploy.txt", offset: 26 }), say("Done.")],
  });
  await agent.run();
  expect(agent.model.requests[1].results[0].text).toBe(
    "26\t[redacted:private-key]\n27\t-----END PRIVATE KEY-----\n28\tafter",
  );
});

test("a search that lands inside a private key shows none of it, and leaves other data alone", async () => {
  const body = `${`${RANDOM}${RANDOM}\n`.repeat(25)}${RANDOM.slice(0, 20)}==\n`;
  const key = `-----BEGIN PRIVATE KEY-----\n${body}-----END PRIVATE KEY-----\n`;
  const agent = await startAgent({
    files: {
      "deploy.txt": key,
      "values.yaml": key.replace(/^(?=.)/gm, "    ").replaceAll("\n", "\r\n"),
      "key.js": key.replace(/^.+/gm, '  "$&\\n" +'),
      "other/data.txt": `${key}${"9".repeat(64)}\n`,
    },
    script: [call("grep", { pattern: "q7Xf|9{64}" }), call("grep", { pattern: "END", context: 2 }), say("Done.")],
  });
  await agent.run();
  const [middle, end] = [1, 2].map((step) => agent.model.requests[step].results.at(-1).text);
  expect(middle).toContain("9".repeat(64));
  expect(middle.match(/redacted:private-key/g)).toHaveLength(104);
  expect(agent.model.requests[2].raw + end).not.toContain(RANDOM.slice(4, 16));
});

function newKey(): { pem: string; lines: string[] } {
  const pem = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
  return { pem: `${pem}`, lines: `${pem}`.trim().split("\n").slice(1, -1) };
}

test("no part of a private key or a token shows, however a command cuts it", async () => {
  const [named, beside, past] = [newKey(), newKey(), newKey()];
  const commands = [
    "sed -n 5p deep/er/deploy.txt",
    "cut -c 9-40 deep/er/deploy.txt | tail -n 6",
    "grep -rh --include='*.pem' . | sed -n 7p",
    "git show HEAD:old | sed -n 4,8p",
    "git show HEAD:old | tail -n 4 | cat -n",
    "cut -c 1-35 .env | cut -d = -f 2",
  ];
  const agent = await startAgent({
    options: { sandbox: false },
    git: true,
    files: { "deep/er/deploy.txt": named.pem, "tls.pem": beside.pem, old: past.pem, ".env": `A_KEY=${RANDOM}\n` },
    script: [...commands.map((command) => call("bash", { command })), say("Done.")],
  });
  agent.project.write({ old: "" });
  await agent.run();

  const results = agent.all("tool_finished").map(({ text }) => text);
  expect(results.map((text) => text.includes("[redacted:"))).toEqual(commands.map(() => true));
  const pieces = [named, beside, past].flatMap(({ lines }) => lines.filter((line) => line.length === 64));
  for (const piece of [...pieces, RANDOM]) expect(results.join()).not.toContain(piece.slice(10, 24));
});

test("a command cannot print a value from a deep dotenv file that it does not name, nor one saved later", async () => {
  const path = "a/b/c/.env.production";
  const grep = [call("bash", { command: "grep -rh DB_ ." }), say("Done.")];
  const agent = await startAgent({
    options: { sandbox: false },
    files: { [path]: "DB_PASSWORD=d33p-value\n" },
    script: [...grep, ...grep],
  });
  await agent.run();
  agent.project.write({ [path]: "DB_PASSWORD=r0tated-value\n" });
  await agent.run();
  const hidden = "DB_PASSWORD=[redacted:DB_PASSWORD]";
  expect(agent.all("tool_finished").map(({ text }) => text.trim())).toEqual([hidden, hidden]);
});

test("a command's certificates, hashes and plain base64 are left alone", () => {
  const body = `${RANDOM}${RANDOM}\n`.repeat(4);
  for (const text of [
    `-----BEGIN CERTIFICATE-----\n${body}`,
    `${body}-----END PUBLIC KEY-----\n`,
    `${"3f786850".repeat(8)}\n`.repeat(4),
    `${RANDOM}${RANDOM}${RANDOM.slice(0, 12)}\n`.repeat(4),
    `sha384-${RANDOM}${RANDOM}\n`.repeat(4),
    `${RANDOM}${RANDOM}\n`,
  ])
    expect(redactLooseKeyLines(text)).toBe(text);
});
