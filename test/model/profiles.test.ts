import { describe, expect, test } from "vitest";
import { findProfile } from "../../src/model/profiles/profiles.js";
import { loadSettings } from "../../src/settings/load.js";
import { events, finished, inTurn, lines, startCompatible, startLlamaServer, startOllama } from "../support/server.js";
import { makeTree } from "../support/tree.js";
import { ask, open, openAt, tool, user } from "./harness.js";

const CHAT = "/v1/chat/completions";
const hello = events(["Hello", finished()]);
const unchosen = { temperature: undefined };
const listing = (entry) => ({ "/v1/models": { data: [entry] } });

/** The request that a vLLM with this model gets. */
async function sentTo(id, settings = {}, request = {}) {
  const server = await startCompatible(hello, listing({ id, max_model_len: 32_768 }));
  await ask(await openAt(server, { model: `openai/${id}`, ...settings }), "x", { ...unchosen, ...request });
  return server.bodies(CHAT)[0];
}

async function sentToOllama(family, settings = {}) {
  const show = { capabilities: ["tools", "thinking"], details: { family } };
  const server = await startOllama(lines(["Hello", { done: true }]), { "/api/show": show });
  await ask(await open({ model: "ollama/mine", baseUrl: server.url, ...settings }), "x", unchosen);
  return server.bodies("/api/chat")[1];
}

test.each([
  ["smollm3-3b", 1],
  ["qwen3.6-35b", 0],
])("after a call in tags, bare JSON from %s holds %i calls", async (id, count) => {
  const json = '{"name": "grep", "arguments": {"pattern": "a"}}';
  const replies = [`<tool_call>${json}</tool_call>`, json].map((text) => events([text, finished()]));
  const server = await startCompatible(inTurn(...replies), listing({ id, max_model_len: 32_768 }));
  const model = await openAt(server, { model: `openai/${id}` });
  const request = { tools: [tool("grep", { pattern: "string" })] };
  expect((await ask(model, "x", request)).calls).toHaveLength(1);
  expect((await ask(model, "x", request)).calls).toHaveLength(count);
});

test.each([
  [{ name: "qwen3.5:9b" }, "Qwen3.5"],
  [{ name: "/models/Qwen3.6-35B-A3B-UD-Q4_K_M.gguf" }, "Qwen3.6"],
  [{ name: "unsloth/Qwen3.8-27B-GGUF" }, "Qwen3.8"],
  [{ name: "qwen3-coder:30b" }, "Qwen3-Coder"],
  [{ name: "devstral-small-2" }, "Devstral"],
  [{ name: "openai/gpt-oss-20b" }, "gpt-oss"],
  [{ name: "gemma-4-26B-A4B-it" }, "Gemma 4"],
  [{ name: "glm-4.7-flash" }, "GLM"],
  [{ name: "SmolLM3-3B" }, "SmolLM3"],
  [{ name: "Qwen3-8B" }, "unknown"],
  [{ name: "translate-gemma-4b" }, "unknown"],
  [{ name: "/qwen3.6/llama.gguf" }, "unknown"],
  [{ name: "mine", architecture: "qwen35moe" }, "Qwen3.5"],
  [{ name: "qwen3.6", architecture: "qwen35moe", template: "qwen3.5" }, "Qwen3.6"],
  [{ name: "gpt-oss-distilled", architecture: "qwen35", template: "qwen3.8" }, "Qwen3.8"],
  [{ name: "gpt-oss", template: "<function= … {% if preserve_thinking %}" }, "Qwen3.6"],
])("%j is %s", (traits, family) => {
  expect(findProfile(traits).family).toBe(family);
});

test("llama-server's template says more than the name under which it serves a model", async () => {
  const props = { default_generation_settings: { n_ctx: 4096 }, chat_template: "<function= preserve_thinking" };
  const server = await startLlamaServer(hello, 4096, { "/props": props });
  const model = await openAt(server);
  await ask(model, "x", { maxTokens: 1000 });
  expect(model.replaysReasoning).toBe("always");
  expect(server.bodies(CHAT)[0]).toMatchObject({ thinking_budget_tokens: 600 });
  // The prompt that is counted is the one that is sent.
  expect(server.bodies("/apply-template").at(-1).chat_template_kwargs).toEqual(
    server.bodies(CHAT)[0].chat_template_kwargs,
  );
});

describe("sampling and thinking", () => {
  test("are the maker's, for thinking and for not thinking", async () => {
    expect(await sentTo("qwen3.6-35b-a3b")).toMatchObject({
      temperature: 0.6,
      top_p: 0.95,
      top_k: 20,
      presence_penalty: 0,
      chat_template_kwargs: { enable_thinking: true, preserve_thinking: true },
    });
    const without = { temperature: 0.7, presence_penalty: 1.5, chat_template_kwargs: { enable_thinking: false } };
    expect(await sentTo("qwen3.6-35b-a3b", { thinking: "off" })).toMatchObject(without);
    expect(await sentTo("qwen3.6-35b-a3b", { thinking: "high" }, { thinking: false })).toMatchObject(without);
  });

  test("are the server's for an unknown model, unless the user or the request chooses", async () => {
    const fields = ["max_tokens", "messages", "model", "stream", "stream_options"];
    expect(Object.keys(await sentTo("unheard-of")).sort()).toEqual(fields);
    expect(await sentTo("unheard-of", { topK: 5, thinking: true }, { temperature: 0.9 })).toMatchObject({
      temperature: 0.9,
      top_p: 0.95,
      top_k: 5,
      chat_template_kwargs: { enable_thinking: true },
    });
  });

  test.each([
    ["low", 20_000, 1024],
    [undefined, 20_000, 4096],
    ["high", 20_000, 12_000],
    [true, 1000, 600],
  ])("%s in a reply of %i tokens has a budget of %i", async (thinking, maxTokens, budget) => {
    expect((await sentTo("glm-4.7-flash", { thinking }, { maxTokens })).thinking_token_budget).toBe(budget);
  });

  test.each([
    [undefined, "medium"],
    ["high", "high"],
    [false, "low"],
  ])("%s gives gpt-oss the effort %s on every server", async (thinking, effort) => {
    expect((await sentToOllama("gptoss", { thinking })).think).toBe(effort);
    const body = await sentTo("gpt-oss-20b", { thinking });
    expect([body.reasoning_effort, body.chat_template_kwargs.reasoning_effort]).toEqual([effort, effort]);
    const loaded_instances = [{ config: { context_length: 4096 } }];
    const studio = await startCompatible(hello, {
      "/api/v1/models": { models: [{ key: "coder-7b", architecture: "gpt-oss", loaded_instances }] },
    });
    await ask(await openAt(studio, { thinking }));
    expect(studio.bodies(CHAT)[0].reasoning_effort).toBe(effort);
  });

  test("high is the highest that Qwen3.8's template knows", async () => {
    expect((await sentTo("qwen3.8-27b", { thinking: "high" })).chat_template_kwargs.reasoning_effort).toBe("xhigh");
  });

  test("on Ollama replace the presence penalty that a model is packaged with", async () => {
    expect(await sentToOllama("qwen35moe")).toMatchObject({ think: true, options: { presence_penalty: 0, top_k: 20 } });
  });

  test("a model that always thinks, and says nothing, is asked again in words and with the least effort", async () => {
    const thought = events([{ choices: [{ delta: { reasoning: "Hm" } }] }, finished("length")]);
    const server = await startCompatible(inTurn(thought, hello), listing({ id: "gpt-oss-20b" }));
    expect((await ask(await openAt(server))).text).toBe("Hello");
    expect(server.bodies(CHAT)[1]).toMatchObject({
      reasoning_effort: "low",
      messages: [{ content: expect.stringContaining("at once") }],
    });
  });

  test("thinking is read from a stored truth value, a level, or the bare flag", () => {
    const read = (stored, flags = {}) => {
      const { root } = makeTree({ "keyhole/keyhole.json": JSON.stringify(stored) });
      return loadSettings(root, flags, { XDG_CONFIG_HOME: root }).thinking;
    };
    const readings = [read({}), read({ thinking: false }), read({}, { thinking: "low" }), read({}, { thinking: true })];
    expect(readings).toEqual([undefined, false, "low", true]);
    expect(() => read({ thinking: "hard" })).toThrow("off, low, medium or high");
  });
});

describe("a template's limits", () => {
  const messages = [
    ...user("One"),
    ...user("Two"),
    { role: "assistant", content: "", calls: [{ id: "a", name: "read", arguments: '{"path":"a","lines":[1,2]}' }] },
    { role: "tool", callId: "a", name: "read", content: "x" },
    ...user("Three"),
  ];

  test("Devstral's user speaks only after a reply, and it is sent nothing about thinking", async () => {
    const body = await sentTo("devstral-small-2", { thinking: true }, { messages });
    expect(body.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant", "user"]);
    expect(body).not.toHaveProperty("chat_template_kwargs");
  });

  test("SmolLM3 sees its earlier call in the text, as it wrote it", async () => {
    expect((await sentTo("smollm3-3b", {}, { messages })).messages[2]).toEqual({
      role: "assistant",
      content: '<tool_call>\n{"name": "read", "arguments": {"path": "a", "lines": [1, 2]}}\n</tool_call>',
    });
  });
});
