import { expect, test } from "vitest";
import { WindowOverflow } from "../../src/model/model.js";
import { isLooping } from "../../src/model/repetition.js";
import { events, finished, inTurn, refuse, startCompatible, startLlamaServer } from "../support/server.js";
import { ask, makeHost, openAt, user, words } from "./harness.js";

const hello = events(["Hello", finished()]);
const reporting = (tokens) => events(["Hello", finished(), { choices: [], usage: { prompt_tokens: tokens } }]);

async function watch(model) {
  let seen = "";
  const onText = (text) => {
    seen += text;
  };
  const onRestart = () => {
    seen = "";
  };
  return { ...(await ask(model, "Hello", { onText, onRestart })), seen };
}

test.each([
  ["<think>\n```\nno\n```\n</think>\n\n    answer", "    answer"],
  ["\n[THINK]hm[/THINK] answer", "answer"],
  ["before\n<thinking>hm</thinking>\nafter", "before\nafter"],
  ["the template opened it\n</think>\nanswer", "answer"],
  ["```html\n<think>\n</think>\n```\n<think>hm</think>", "```html\n<think>\n</think>\n```\n"],
  ['tag = "<think>"\n<th', 'tag = "<think>"\n<th'],
])("reasoning is taken out of %j, streamed a character at a time", async (reply, text) => {
  const model = await openAt(await startCompatible(events([...reply, finished()])));
  expect(await watch(model)).toMatchObject({ text, seen: text });
});

test.each([
  ["a field", { choices: [{ delta: { reasoning_content: "hm" } }] }],
  ["tags", "<think>hm"],
])("reasoning in %s that uses the whole reply is retried with thinking off", async (_name, thought) => {
  const server = await startCompatible(inTurn(events([thought, finished("length")]), hello));
  expect(await watch(await openAt(server, { thinking: true }))).toMatchObject({ text: "Hello", seen: "Hello" });
  const switches = server.bodies("/v1/chat/completions").map((body) => body.chat_template_kwargs.enable_thinking);
  expect(switches).toEqual([true, false]);
});

test("a model that reasons although thinking is off is asked once more, in words", async () => {
  const server = await startCompatible(events(["<think>hm", finished("length")]));
  expect(await ask(await openAt(server))).toMatchObject({ text: "", finish: "length" });
  const prompts = server.bodies("/v1/chat/completions").map(({ messages }) => messages[0].content);
  expect(prompts).toEqual(["Hello", expect.stringMatching(/^Hello.*no_think/s)]);
});

test("an endless cycle of sentences ends the stream as cut off", async () => {
  const server = await startCompatible(events(new Array(99).fill("I will fix it. Let me look. "), { end: false }));
  expect((await ask(await openAt(server))).finish).toBe("length");
});

test("code that merely repeats itself is not a loop", () => {
  expect(isLooping(`# ${"-".repeat(118)}`)).toBe(false);
  expect(isLooping("  [0, 0, 0, 0, 0, 0, 0, 0],\n".repeat(16))).toBe(false);
  expect(isLooping(Array.from({ length: 200 }, (_, n) => `assert f(${n})\n`).join(""))).toBe(false);
});

test("the listener can stop a reply, and the server is hung up on", async () => {
  let closed: Promise<unknown>;
  const server = await startCompatible((body, response) => {
    closed = new Promise((resolve) => response.on("close", resolve));
    events(["enough", " more"], { end: false })(body, response);
  });
  expect(await ask(await openAt(server), "x", { onText: () => "stop" })).toMatchObject({
    text: "enough",
    finish: "stop",
  });
  await closed;
});

test("the reply's cap is lowered to fit, and a prompt that cannot fit is never sent", async () => {
  const server = await startLlamaServer(hello, 256);
  const model = await openAt(server);
  await ask(model, words(40));
  await expect(ask(model, words(256))).rejects.toBeInstanceOf(WindowOverflow);
  expect(server.bodies("/v1/chat/completions").map((body) => body.max_tokens)).toEqual([216]);
});

test("an estimate starts cautious, and follows reported usage both ways", async () => {
  const model = await openAt(await startCompatible(inTurn(reporting(1010), reporting(1800))));
  const count = () => model.countTokens(user(words(1000)));
  expect(await count()).toBeGreaterThan(1350);
  await ask(model, words(1000));
  expect(await count()).toSatisfy((tokens) => tokens > 1010 && tokens < 1150);
  await ask(model, words(1000));
  expect(await count()).toBeGreaterThan(1800);
});

test("a silently cut prompt discards the reply and shrinks the window", async () => {
  const model = await openAt(await startCompatible(reporting(1024)));
  await expect(ask(model, words(2500))).rejects.toBeInstanceOf(WindowOverflow);
  expect(model.window).toBe(2048);
});

test.each([
  {
    error: {
      type: "exceed_context_size_error",
      message: "request (9 tokens) exceeds the available context size (2048 tokens)",
    },
  },
  { object: "error", message: "This model's maximum context length is 2048 tokens." },
  { error: "Trying to keep the first 3000 tokens when the model is loaded with context length of only 2048 tokens" },
])("an overflow error teaches the real window: %j", async (body) => {
  const model = await openAt(await startCompatible(refuse(400, body)));
  await expect(ask(model)).rejects.toBeInstanceOf(WindowOverflow);
  expect(model.window).toBe(2048);
});

test.each([
  ["stops short", events(["Goodb"])],
  ["carries an error", events(["Goodb", { error: { message: "out of memory" } }])],
  ["is aborted by the server", events(["Goodb", finished("abort")])],
  ["loses its connection", (_body, response) => void response.destroy()],
  ["gets a 500", refuse(500, { error: "crashed" })],
])("a reply that %s is asked for again from its start", async (_name, failure) => {
  const model = await openAt(await startCompatible(inTurn(failure, hello)));
  expect(await watch(model)).toMatchObject({ text: "Hello", seen: "Hello", finish: "stop" });
});

test("a dead server is retried a few times, and then the model is lost", async () => {
  const server = await startCompatible(hello);
  const host = makeHost();
  const model = await openAt(server, { window: 4096 }, host);
  server.stop();
  await expect(ask(model)).rejects.toMatchObject({ kind: "model", message: expect.stringContaining(server.url) });
  expect(host.notices()).toHaveLength(3);
});

test("a loading server is waited for, beyond the retries that a dead one gets", async () => {
  const loading = new Array(5).fill(refuse(503, { error: { message: "Loading model" } }));
  const server = await startCompatible(hello, { "/v1/models": inTurn(...loading, { data: [] }) });
  expect((await ask(await openAt(server))).text).toBe("Hello");
});

test("silence is shown, and ends at the deadline", async () => {
  const host = makeHost();
  const model = await openAt(await startCompatible(() => undefined), { modelTimeout: 3.9 }, host);
  await expect(ask(model)).rejects.toThrow(/modelTimeout/);
  expect(host.events).toContainEqual(expect.objectContaining({ type: "waiting" }));
});

test.each([
  ["before the first byte", () => undefined],
  ["in mid-reply", events(["Hel"], { end: false })],
])("an abort %s throws its reason", async (_name, chat) => {
  const signal = () => AbortSignal.timeout(100);
  const model = await openAt(await startCompatible(chat));
  await expect(ask(model, "x", { signal: signal() })).rejects.toMatchObject({ name: "TimeoutError" });
});

test.each([
  ["a refusal", refuse(401, { error: { message: "Bad key sk-secret" } })],
  ["an overflow in the stream", events([{ error: { message: "sk-secret exceeds the available context size" } }])],
])("the API key is sent, and does not come back in %s", async (_name, chat) => {
  const server = await startCompatible(chat);
  const error = await ask(await openAt(server, { apiKey: "sk-secret" })).catch((thrown) => thrown);
  expect(server.requests.at(-1).headers.authorization).toBe("Bearer sk-secret");
  expect(error.message).toContain("[API key]");
  expect(`${error.stack} ${error.cause}`).not.toContain("sk-secret");
});
