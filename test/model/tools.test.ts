import { describe, expect, test } from "vitest";
import { customModel } from "../../src/model/custom.js";
import { createLease } from "../../src/model/lease.js";
import { ToolsUnsupported } from "../../src/model/model.js";
import { settingsSchema } from "../../src/settings/schema.js";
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
import { ask, makeHost, open, openAt, openScript, tool, user } from "./harness.js";

const CHAT = "/v1/chat/completions";
const tools = [tool("read", { path: "string" }), tool("diff", {})];
const hello = events(["Hello", finished()]);
const delta = (part) => ({ choices: [{ delta: part }] });
const written = ({ calls }) => calls.map((call) => call.name + call.arguments);
const openOllama = ({ url }) => open({ model: "ollama/coder:7b", baseUrl: url });

const exchange = (text = '{"path":"a.py"}') => [
  ...user("Go"),
  { role: "assistant", content: "", reasoning: "Hm", calls: [{ id: "call:1", name: "read", arguments: text }] },
  { role: "tool", callId: "call:1", name: "read", content: "x = 1" },
];

describe("a compatible server", () => {
  const [start, more, end] = [{ name: "read" }, { arguments: '{"path":' }, { arguments: '"a.py"}' }];
  test.each([
    ["by index", [0, 1, 0, 0].map((index, at) => ({ index, function: [start, { name: "diff" }, more, end][at] }))],
    ["by name alone", [start, more, end, { name: "diff" }].map((part) => ({ function: part }))],
    [
      "by id, with the name repeated",
      [{ ...start, ...more }, { ...start, ...end }, { name: "diff" }].map((part) => ({
        index: 0,
        id: part.name,
        function: part,
      })),
    ],
  ])("may tell the pieces of calls apart %s", async (_how, pieces) => {
    const parts = [delta({ reasoning_content: "Hm" }), ...pieces.map((piece) => delta({ tool_calls: [piece] }))];
    const server = await startCompatible(events([...parts, finished("tool_calls")]));
    const model = await openAt(server);
    const replies = [await ask(model, "x", { tools }), await ask(model, "x", { tools })];
    expect(written(replies[0])).toEqual(['read{"path":"a.py"}', "diff{}"]);
    expect(replies[0]).toMatchObject({ text: "", reasoning: "Hm", finish: "stop" });
    expect(new Set(replies.flatMap(({ calls }) => calls.map(({ id }) => id))).size).toBe(4);
    // Neither reply was taken for one that was spent on reasoning.
    expect(server.bodies(CHAT)).toHaveLength(2);
  });

  test("is sent tools, and calls with ids that Mistral takes and arguments that parse", async () => {
    const server = await startCompatible(hello);
    await ask(await openAt(server), "", { messages: exchange('{"path":'), tools });
    const [{ messages, tools: sent }] = server.bodies(CHAT);
    const id = messages[2].tool_call_id;
    expect(id).toMatch(/^[a-z\d]{9}$/i);
    expect(sent).toEqual(tools.map((one) => ({ type: "function", function: one })));
    const call = { name: "read", arguments: JSON.stringify({ unparsed: '{"path":' }) };
    expect(messages.slice(1)).toEqual([
      {
        role: "assistant",
        content: "",
        reasoning_content: "Hm",
        tool_calls: [{ id, type: "function", function: call }],
      },
      { role: "tool", tool_call_id: id, content: "x = 1" },
    ]);
  });

  test("is not sent the tools that are only known", async () => {
    const server = await startCompatible(events(['[TOOL_CALLS]read[ARGS]{"path":"a"}', finished()]));
    expect(written(await ask(await openAt(server), "x", { knownTools: tools }))).toEqual(['read{"path":"a"}']);
    expect(server.bodies(CHAT)[0]).not.toHaveProperty("tools");
  });

  test("gets reasoning back in the field that it writes, and none once it refuses that", async () => {
    const refusal = refuse(422, { message: { detail: [{ type: "extra_forbidden", loc: ["body", "reasoning"] }] } });
    const server = await startCompatible(
      inTurn(events([delta({ reasoning: "Hm" }), "Yes", finished()]), refusal, hello),
    );
    const model = await openAt(server);
    for (const messages of [user("Go"), exchange()]) await ask(model, "", { messages, tools });
    const fields = server.bodies(CHAT).map(({ messages }) => Object.keys(messages[1] ?? {}).join());
    expect(fields).toEqual(["", "role,content,reasoning,tool_calls", "role,content,tool_calls"]);
  });

  test.each([
    ["length", 7, "length"],
    ["tool_calls", 500, "length"],
    ["tool_calls", 7, "stop"],
  ])("ends a broken call with %s after %i of 500 tokens, which means %s", async (reason, used, finish) => {
    const call = delta({ tool_calls: [{ index: 0, function: { name: "read", arguments: '{"pa' } }] });
    const server = await startCompatible(events([call, finished(reason), { usage: { completion_tokens: used } }]));
    expect(await ask(await openAt(server), "x", { tools })).toMatchObject({ finish, calls: [{ arguments: '{"pa' }] });
  });

  test.each([
    [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
    [500, "tools param requires --jinja flag"],
    [400, "registry.ollama.ai/library/gemma3:latest does not support tools"],
    [404, "No endpoints found that support tool use."],
    [400, "Unrecognized request argument supplied: tools"],
  ])("that answers %i, %j, has no tools from then on", async (status, message) => {
    const server = await startCompatible(refuse(status, { error: { message } }));
    const lease = createLease();
    const model = await lease.lend(() => openAt(server))(undefined, makeHost());
    expect(model.supportsTools).toBe(true);
    await expect(ask(model, "x", { tools })).rejects.toBeInstanceOf(ToolsUnsupported);
    expect([model.supportsTools, server.bodies(CHAT).length]).toEqual([false, 1]);
  });

  test("that is a llama-server supports tools if its template shows them", async () => {
    const showing = { "/apply-template": (body) => ({ prompt: JSON.stringify(body.tools ?? "") }) };
    expect((await openAt(await startLlamaServer(hello))).supportsTools).toBe(false);
    const model = await openAt(await startLlamaServer(hello, 4096, showing));
    expect(model.supportsTools).toBe(true);
    expect(await model.countTokens(user("x"), tools)).toBeGreaterThan(40 + (await model.countTokens(user("x"))));
  });

  test.each([
    "The model produced output that does not match the expected peg-native format",
    'Failed to parse tool call arguments as JSON: last read: "maximum context length is 9',
  ])("that says %j has met a slip of the model's", async (message) => {
    for (const failure of [refuse(500, { error: { message } }), events(["I will", { error: { message } }])]) {
      const server = await startCompatible(failure);
      const reply = await ask(await openAt(server), "x", { tools });
      expect([reply.malformed, reply.finish, server.bodies(CHAT).length]).toEqual([message, "stop", 1]);
    }
  });
});

describe("Ollama", () => {
  test("is sent tools, calls and reasoning in its own form, and a call's index is no argument", async () => {
    const tool_calls = [{ function: { index: 0, name: "read", arguments: { path: "a.py" } } }];
    const server = await startOllama(lines([{ message: { tool_calls } }, { message: { tool_calls }, done: true }]));
    const reply = await ask(await openOllama(server), "", { messages: exchange(), tools });
    expect(written(reply)).toEqual(['read{"path":"a.py"}', 'read{"path":"a.py"}']);
    expect(server.bodies("/api/chat")[1]).toMatchObject({
      tools: [{ function: tools[0] }, { function: tools[1] }],
      messages: [
        {},
        { thinking: "Hm", tool_calls: [{ function: { name: "read", arguments: { path: "a.py" } } }] },
        { role: "tool", tool_name: "read", content: "x = 1" },
      ],
    });
  });

  test.each([
    [["completion"], false],
    [["completion", "tools"], true],
  ])("with the capabilities %j supports tools: %s", async (capabilities, supportsTools) => {
    expect(await openOllama(await startOllama(undefined, { "/api/show": { capabilities } }))).toMatchObject({
      supportsTools,
    });
  });

  test.each([
    "error parsing tool call: raw='{\"path\":', err=unexpected end of JSON input",
    "XML syntax error on line 3: element <parameter> closed by </function>",
    "failed to parse XML: XML syntax error on line 1: unexpected EOF",
    "tool 'cat' not found",
  ])("that says %j has met a slip of the model's", async (error) => {
    for (const failure of [refuse(500, { error }), lines([{ message: { thinking: "Hm" } }, { error }])]) {
      const server = await startOllama(failure);
      expect(await ask(await openOllama(server), "x", { tools })).toMatchObject({ malformed: error, finish: "stop" });
      expect(server.bodies("/api/chat")).toHaveLength(2);
    }
  });
});

test("a script supports tools if it holds calls, and its entries can wait for a result", async () => {
  expect((await openScript(["Hello"])).supportsTools).toBe(false);
  const calls = [{ name: "read", arguments: { path: "a.py" } }, { name: "diff" }, { name: "read", arguments: "{" }];
  const model = await openScript([
    { reply: "It is 1.", when: "x = 1" },
    { reasoning: "Hm", calls },
  ]);
  const first = await ask(model, "Go", { tools });
  expect([model.supportsTools, first.reasoning, ...written(first)]).toEqual([
    true,
    "Hm",
    'read{"path":"a.py"}',
    "diff{}",
    "read{",
  ]);
  expect((await ask(model, "", { messages: exchange(), tools })).text).toBe("It is 1.");
});

test("a custom model takes tools only if it says so", async () => {
  async function* reply(request) {
    yield* ["Looking.", { name: request.tools[1].name, arguments: "{}" }];
  }
  const start = (more) =>
    customModel({ name: "own", window: 4096, reply, ...more })(settingsSchema.parse({}), makeHost());
  expect((await start({})).supportsTools).toBe(false);
  const model = await start({ supportsTools: true });
  expect(await ask(model, "x", { tools })).toMatchObject({ text: "Looking.", calls: [{ name: "diff" }] });
});
