import { describe, expect, test } from "vitest";
import { WindowOverflow } from "../../src/model/model.js";
import { ollamaAddress } from "../../src/model/ollama/address.js";
import {
  events,
  finished,
  inTurn,
  lines,
  refuse,
  startCompatible,
  startLlamaServer,
  startOllama,
} from "../support/server.js";
import { ask, makeHost, open, openAt, setEnv, user } from "./harness.js";

describe("Ollama", () => {
  const done = { done: true, done_reason: "stop", prompt_eval_count: 12, eval_count: 2 };
  const hello = lines([{ message: { thinking: "hm" } }, "Hel", "lo", done]);
  const openOllama = (server, settings = {}) => open({ model: "ollama/coder:7b", baseUrl: server.url, ...settings });

  test("every call turns truncation off and carries the same window, and a reply is capped", async () => {
    const server = await startOllama(hello);
    const model = await openOllama(server, { window: 3000, seed: 5, temperature: 0.3 });
    const usage = { promptTokens: 12, cachedTokens: 0, completionTokens: 2 };
    expect(await ask(model, "x", { seed: 2 })).toEqual({
      text: "Hello",
      reasoning: "hm",
      calls: [],
      finish: "stop",
      usage,
    });
    const constant = { truncate: false, shift: false, options: { num_ctx: 3000 } };
    const chat = { think: false, options: { num_predict: 500, seed: 7, temperature: 0.3 } };
    expect(server.bodies("/api/chat")).toMatchObject([constant, constant]);
    expect(server.bodies("/api/chat")[1]).toMatchObject(chat);
    expect(model).toMatchObject({ id: "ollama/coder:7b", window: 3000, parameters: 7.6 });
  });

  test("the window is the loaded one, not the model's maximum", async () => {
    const server = await startOllama(hello, { "/api/ps": { models: [{ name: "coder:7b", context_length: 6000 }] } });
    expect((await openOllama(server)).window).toBe(6000);
    expect((await openOllama(server, { window: 32_768 })).window).toBe(6000);
  });

  test("with no window set or loaded, Ollama chooses one, and it is kept", async () => {
    const ps = inTurn({ models: [] }, { models: [{ name: "coder:7b", context_length: 32_768 }] });
    const server = await startOllama(hello, { "/api/ps": ps });
    const model = await openOllama(server);
    await ask(model);
    expect(model.window).toBe(32_768);
    expect(server.bodies("/api/chat").map(({ options }) => options.num_ctx)).toEqual([undefined, 32_768]);
  });

  test("a model that cannot think is not asked to", async () => {
    const server = await startOllama(hello);
    await ask(await openOllama(server, { thinking: true }));
    expect(server.bodies("/api/chat")[1].think).toBe(false);
  });

  test("a model that is not pulled names the command", async () => {
    const server = await startOllama(hello, { "/api/show": refuse(404, { error: "not found" }) });
    await expect(openOllama(server)).rejects.toThrow("ollama pull coder:7b");
  });

  test("an overflow error is an overflow", async () => {
    const server = await startOllama(refuse(400, { error: "the input length exceeds the context length" }));
    await expect(ask(await openOllama(server))).rejects.toBeInstanceOf(WindowOverflow);
  });

  test("an error line is retried, and a stream dropped for repeating is cut off", async () => {
    const server = await startOllama(inTurn(lines(["a", { error: "runner died" }]), lines(new Array(31).fill("!"))));
    expect(await ask(await openOllama(server))).toMatchObject({ text: "!".repeat(31), finish: "length" });
  });

  test.each([
    ["", "http://127.0.0.1:11434"],
    [' "box:9000" ', "http://box:9000"],
    ["box:nine", "http://box:11434"],
    ["::1", "http://[::1]:11434"],
    ["https://box/ai/", "https://box:443/ai"],
    ["http://box", "http://box:80"],
    ["0.0.0.0", "http://127.0.0.1:11434"],
    ["[::]:9", "http://[::1]:9"],
    [":9000", "http://127.0.0.1:9000"],
  ])("OLLAMA_HOST=%s means %s", (variable, address) => {
    expect(ollamaAddress(variable)).toBe(address);
  });
});

describe("compatible servers", () => {
  const hello = events(["Hello", finished()]);

  test("llama-server's loaded window caps the user's, and its timings give the usage", async () => {
    const chat = events(["Hello", { ...finished(), timings: { cache_n: 7, prompt_n: 3, predicted_n: 1 } }]);
    const host = makeHost();
    const model = await openAt(await startLlamaServer(chat, 8192), { window: 32_768 }, host);
    expect(model).toMatchObject({ window: 8192, parameters: 7, scorer: undefined });
    expect(host.notices()).toEqual([expect.stringContaining("8192")]);
    expect((await ask(model)).usage).toEqual({ promptTokens: 10, cachedTokens: 7, completionTokens: 1 });
  });

  test("a llama-server router is asked about the one model", async () => {
    const props = { "/props?model=coder-7b": { default_generation_settings: { n_ctx: 5000 } } };
    expect((await openAt(await startLlamaServer(hello, 0, props))).window).toBe(5000);
  });

  test("a reply that llama-server cannot parse counts as cut off", async () => {
    const chat = events(["Hel", { error: { message: "Failed to parse input at pos 3" } }]);
    expect(await ask(await openAt(await startLlamaServer(chat)))).toMatchObject({ text: "Hel", finish: "length" });
  });

  test("LM Studio, which answers any path with 200, is made to load the model and tell its window", async () => {
    const listing = (loaded_instances) => ({
      models: [{ key: "coder-7b", max_context_length: 262_144, loaded_instances }],
    });
    const server = await startCompatible(hello, {
      "/api/v1/models": inTurn(listing([]), listing([{ config: { context_length: 6000 } }])),
      "*": { error: "Unexpected endpoint" },
    });
    expect((await openAt(server, { window: 7000 })).window).toBe(6000);
    expect(server.bodies("/api/v1/models/load")).toEqual([{ model: "coder-7b", context_length: 7000 }]);
  });

  test("LM Studio chooses the window if the user has not, and tells the size and whether there are tools", async () => {
    const entry = { key: "coder-7b", params_string: "26B-A4B", capabilities: { trained_for_tool_use: false } };
    const listing = (loaded_instances) => ({ models: [{ ...entry, loaded_instances }] });
    const server = await startCompatible(hello, {
      "/api/v1/models": inTurn(listing([]), listing([{ config: { context_length: 20_000 } }])),
    });
    expect(await openAt(server)).toMatchObject({ window: 20_000, parameters: 26, supportsTools: false });
    expect(server.bodies("/api/v1/models/load")).toEqual([{ model: "coder-7b" }]);
  });

  test.each(["context_length", "max_context_length"])("a window that is listed as %s is read", async (field) => {
    const server = await startCompatible(hello, { "/v1/models": { data: [{ id: "coder-7b", [field]: 64_000 }] } });
    expect((await openAt(server)).window).toBe(64_000);
  });

  test("a server that limits the rate is left alone for as long as it asks", async () => {
    const times = [];
    const limited = (_body, response) => void response.writeHead(429, { "retry-after": "1" }).end();
    const next = inTurn(limited, hello);
    const server = await startCompatible((body, response) => times.push(performance.now()) && next(body, response));
    await ask(await openAt(server));
    expect(times[1] - times[0]).toBeGreaterThan(990);
  });

  test("vLLM gives its window, exact counts, and scores in one call", async () => {
    const prompt_logprobs = [
      null,
      { 2: { logprob: -3, decoded_token: " b" }, 9: { logprob: -1, decoded_token: " c" } },
    ];
    const server = await startCompatible(hello, {
      "/v1/models": { data: [{ id: "coder-7b", max_model_len: 9000 }] },
      "/tokenize": { count: 2, tokens: [1, 2], token_strs: ["a", "Ġb"] },
      "/v1/completions": {
        choices: [{ text: " d", finish_reason: "stop", prompt_logprobs }],
        usage: { completion_tokens: 1 },
      },
    });
    const model = await openAt(server);
    expect([model.window, await model.countTokens(user("a b"))]).toEqual([9000, 2]);
    const { tokens } = await model.scorer.score("a", " b");
    expect(tokens).toEqual([{ text: " b", offset: 0, logprob: -3, alternatives: [{ text: " c", logprob: -1 }] }]);
    expect(await model.scorer.finishLine("a b", 9)).toMatchObject({ text: " d", finish: "stop" });
  });

  test("an unknown server gets a small window and a notice, and never the user's OpenAI key", async () => {
    setEnv({ OPENAI_API_KEY: "sk-other" });
    const server = await startCompatible(hello);
    const host = makeHost();
    const model = await openAt(server, {}, host);
    await ask(model);
    expect([model.window, host.notices()]).toEqual([4096, [expect.stringContaining("--window")]]);
    expect(server.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test.each([
    ["top_k", 400, { error: "Unknown: top_k" }],
    ["top_k", 422, { object: "error", message: { detail: [{ type: "extra_forbidden", loc: ["body", "top_k"] }] } }],
    ["chat_template_kwargs", 400, { error: { message: "chat_template is not supported for Mistral tokenizers." } }],
    [
      "max_tokens",
      400,
      { error: { message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." } },
    ],
  ])("%s is not sent again after %i, %j, and the reply is still capped", async (field, status, refusal) => {
    const server = await startCompatible((body, response) =>
      (field in body ? refuse(status, refusal) : hello)(body, response),
    );
    const model = await openAt(server, { thinking: true });
    expect([(await ask(model)).text, (await ask(model)).text]).toEqual(["Hello", "Hello"]);
    const caps = server.bodies("/v1/chat/completions").map((body) => body.max_tokens ?? body.max_completion_tokens);
    expect(caps).toEqual([500, 500, 500]);
  });
});

test("a connection that drops while the window is asked for does not hide the window", async () => {
  const drop = (_body, response) => void response.destroy();
  const props = inTurn(drop, { default_generation_settings: { n_ctx: 512 } });
  const { url } = await startLlamaServer(events(["Hi", finished()]), 512, { "/props": props });
  expect((await open({ model: "openai/coder-7b", baseUrl: `${url}/v1`, window: 8192 })).window).toBe(512);
});
