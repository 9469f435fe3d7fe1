import { talk } from "@tiller/testing/model-server/sampling";
import { expect, test } from "vitest";

const ok = { text: "ok" };
const refusal = (message, status = 400, code?) => ({ status, body: { error: { message, code } } });
const look = (data) => ({ role: "user", text: "Look", images: [{ mediaType: "image/png", data }] });
const imagesOf = ({ raw }) => raw.match(/IMAGE\d/g) ?? [];

test("one refused image costs neither the images before it nor those after", async () => {
  const tooWide = refusal("At least one of the image dimensions exceed max allowed size: 8000 pixels");
  const chat = await talk(({ raw }) => (raw.includes("IMAGE2") ? tooWide : ok), { provider: "anthropic" });
  for (const data of ["IMAGE1", "IMAGE2", "IMAGE3"]) {
    chat.messages.push(look(data));
    await chat.step();
  }
  const last = chat.server.requests.at(-1);
  expect(imagesOf(last)).toEqual(["IMAGE1", "IMAGE3"]);
  expect(last.raw).toContain("8000 pixels");
});

test("when there are too many images, the newest is the one that stays", async () => {
  const tooMany = refusal("image dimensions exceed max allowed size for many-image requests: 2000 pixels");
  const chat = await talk((request) => (imagesOf(request).length > 2 ? tooMany : ok), { provider: "anthropic" });
  for (const data of ["IMAGE1", "IMAGE2", "IMAGE3"]) {
    chat.messages.push(look(data));
    await chat.step();
  }
  expect(imagesOf(chat.server.requests.at(-1))).toEqual(["IMAGE3"]);
});

test.each([
  ["openai", refusal("The encrypted content could not be verified.", 400, "invalid_encrypted_content")],
  ["anthropic", refusal("messages.1.content.0: Invalid `signature` in `thinking` block")],
])(
  "%s reasoning that was sealed for another account is left out, and later reasoning is kept",
  async (provider, no) => {
    const step = (reasoning) => ({ reasoning, calls: [{ name: "read", args: {} }] });
    const chat = await talk([step("OLD"), no, step("NEW"), ok], { provider });
    for (let count = 0; count < 3; count++) await chat.step();
    expect(chat.server.requests.at(-1).raw.match(/OLD|NEW/g)).toEqual(["NEW"]);
  },
);

test("an OpenAI account that may not have reasoning summaries goes on without them", async () => {
  const no = refusal("Your organization must be verified to generate reasoning summaries.");
  const settings = { provider: "openai", model: "gpt-6.2-sol", effort: "high" };
  const chat = await talk(({ body }) => (body.reasoning.summary ? no : ok), settings);
  await chat.step();
  await chat.step();
  expect(chat.server.requests.slice(1).map(({ body }) => body.reasoning)).toEqual([
    { effort: "high" },
    { effort: "high" },
  ]);
});

test("a server that wants the newer name for the output cap gets it", async () => {
  const no = refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  const chat = await talk(({ body }) => (body.max_tokens ? no : ok));
  await chat.step({ maxOutput: 32 });
  expect(chat.server.requests[1].body.max_completion_tokens).toBe(32);
});

test("a small OpenRouter balance shortens the replies instead of refusing them all", async () => {
  const no = refusal(
    "This request requires more credits. You requested up to 64000 tokens, but can only afford 30000.",
    402,
  );
  const chat = await talk(({ body }) => (body.max_tokens <= 30_000 ? ok : no), { provider: "openrouter" });
  await chat.step();
  await chat.step();
  expect(chat.retries).toMatchObject([{ reason: expect.stringContaining("held to 15000 tokens") }]);
});

test.each([
  "must be verified to generate reasoning summaries",
  "Use 'max_completion_tokens' instead",
  "can only afford 30000",
  "too many images",
  "invalid_encrypted_content",
])("a refusal that its remedy does not cure ends the request: %s", async (message) => {
  const chat = await talk(() => refusal(message));
  chat.messages.push(look("IMAGE1"), look("IMAGE2"));
  await expect(chat.step()).rejects.toThrow(message);
  expect(chat.attempts.length).toBeLessThan(4);
});

test("a template that wants strict turns gets notes joined, and a reply between a result and the user", async () => {
  const no = refusal("After the optional system message, conversation roles must alternate user and assistant", 500);
  const speakers = ({ body }) =>
    body.messages.filter(({ role, tool_calls }) => role === "user" || (role === "assistant" && !tool_calls));
  const inTurn = (request) => speakers(request).every(({ role }, index) => (role === "user") === (index % 2 === 0));
  const chat = await talk((request) => (inTurn(request) ? { calls: [{ name: "read", args: {} }] } : no), {
    provider: "llama.cpp",
  });
  for (const text of ["first note", "second note"]) {
    chat.messages.push({ role: "user", text }, { role: "user", text: "and more" });
    await chat.step();
  }
  expect(chat.server.requests.map(inTurn)).toEqual([false, true, true]);
  expect(speakers(chat.server.requests[2]).map(({ content }) => content)).toEqual([
    expect.stringContaining("first note\n\nand more"),
    "(pausing)",
    "second note\n\nand more",
  ]);
});
