import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { events, finished, inTurn, refuse, startCompatible } from "../support/server.js";
import { makeTree } from "../support/tree.js";

const CALL = {
  choices: [{ delta: { tool_calls: [{ function: { name: "lookup", arguments: '{"word":"keyhole"}' } }] } }],
};

const reply = (parts, prompt_tokens, cached_tokens) =>
  events([
    ...parts,
    finished(),
    { usage: { prompt_tokens, completion_tokens: 9, prompt_tokens_details: { cached_tokens } } },
  ]);

async function smokeTest(...replies) {
  const server = await startCompatible(inTurn(...replies));
  const flags = ["--smoke-test", "--model", "openai/coder-7b", "--base-url", server.url, "--thinking"];
  const { checks } = await keyhole(makeTree({}), ["doctor", ...flags]);
  return { ...checks.find(({ name }) => name === "model"), requests: server.bodies("/v1/chat/completions") };
}

test("a call and its follow-up show the encoding, the speeds and the cache", async () => {
  const { state, detail, requests } = await smokeTest(reply(["Hm", CALL], 200, 0), reply(["An", " opening"], 250, 200));
  expect(state).toBe("ok");
  expect(detail).toMatch(
    /native tool calls, reads [\d.]+ tokens a second, writes [\d.]+ tokens a second, prompt cache held/,
  );
  expect(requests[1].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool"]);
  // A model that always thinks still has room to answer.
  expect(requests[0]).toMatchObject({ max_tokens: 400, chat_template_kwargs: { enable_thinking: false } });
});

test("a server that refuses tools is tried with action lines, and a lost cache is a warning", async () => {
  const refusal = refuse(400, { error: "this model does not support tools" });
  expect(await smokeTest(refusal, reply(["lookup keyhole"], 200, 0), reply(["An opening"], 250, 16))).toMatchObject({
    state: "warning",
    detail: expect.stringMatching(/action lines.*prompt cache lost/),
  });
});

test("a model that makes no call is a warning", async () => {
  expect(await smokeTest(reply(["A hole."], 200, 0))).toMatchObject({
    state: "warning",
    detail: expect.stringContaining('replied "A hole."'),
  });
});
