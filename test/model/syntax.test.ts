import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { customModel } from "../../src/model/custom.js";
import { settingsSchema } from "../../src/settings/schema.js";
import { ask, makeHost, tool } from "./harness.js";

const TOOLS = [
  tool("grep", { pattern: "string" }),
  tool("write", { path: "string", content: "string" }),
  tool("mixed", { text: "string", count: "number", flag: "boolean", list: "array", table: "object" }),
];

/** A model that gives each of these replies in turn, in the pieces given. */
function replying(...replies) {
  async function* reply() {
    yield* replies.shift();
  }
  return customModel({ name: "any", window: 32_768, reply })(settingsSchema.parse({}), makeHost());
}

async function read(pieces, request = { knownTools: TOOLS }) {
  const seen = { text: "", reasoning: "" };
  const append = (part) => (text) => void Object.assign(seen, { [part]: seen[part] + text });
  const reply = await ask(await replying(pieces, ["Again"]), "x", {
    ...request,
    onText: append("text"),
    onReasoning: append("reasoning"),
    onRestart: () => Object.assign(seen, { text: "", reasoning: "" }),
  });
  return { ...reply, seen, calls: reply.calls.map((call) => [call.name, JSON.parse(call.arguments)]) };
}

const raw = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const each = (given, write) => Object.entries(given).map(([key, value]) => write(key, value));

function gemmaValue(value) {
  if (typeof value === "string") return `<|"|>${value}<|"|>`;
  if (Array.isArray(value)) return `[${value.map(gemmaValue)}]`;
  return value && typeof value === "object"
    ? `{${each(value, (key, one) => `${key}:${gemmaValue(one)}`)}}`
    : raw(value);
}

const WRITERS = {
  qwen: (name, given) =>
    `<tool_call>\n<function=${name}>\n${each(given, (key, value) => `<parameter=${key}>\n${raw(value)}\n</parameter>\n`).join("")}</function>\n</tool_call>`,
  hermes: (name, given) => `<tool_call>\n${JSON.stringify({ name, arguments: given })}\n</tool_call>`,
  mistral: (name, given) => `[TOOL_CALLS]${name}[ARGS]${JSON.stringify(given)}`,
  glm: (name, given) =>
    `<tool_call>${name}${each(given, (key, value) => `<arg_key>${key}</arg_key><arg_value>${raw(value)}</arg_value>`).join("")}</tool_call>`,
  gemma: (name, given) => `<|tool_call>call:${name}${gemmaValue(given)}<tool_call|>`,
  harmony: (name, given) =>
    `<|start|>assistant<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${JSON.stringify(given)}<|call|>`,
};

const AWKWARD = [
  "\n",
  "\r\n",
  " ",
  '"',
  "\\",
  "{",
  "}",
  "]",
  ",",
  "`",
  "```\n",
  "<h1>",
  "</h1>",
  "</think>",
  "<think>",
  "42",
];
const quotedCalls = Object.values(WRITERS).map((write) => write("grep", { pattern: "quoted" }));
const text = fc
  .array(fc.oneof(fc.string({ unit: "grapheme", maxLength: 6 }), fc.constantFrom(...AWKWARD, ...quotedCalls)))
  .map((parts) => parts.join(""));
const anyArguments = fc.record(
  {
    text,
    count: fc.integer().map((count) => count / 4),
    flag: fc.boolean(),
    list: fc.array(fc.oneof(text, fc.integer(), fc.constant(null)), { maxLength: 3 }),
    table: fc.record({ old: text, inner: fc.record({ line: fc.nat() }) }),
  },
  { requiredKeys: [] },
);

function split(whole, sizes) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length)
    pieces.push(whole.slice(at, at + sizes[pieces.length % sizes.length]));
  return pieces;
}

describe.each(Object.entries(WRITERS))("%s calls", (_family, write) => {
  test("any arguments, split into any chunks, come back the same, and no markup is shown", async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
    const property = fc.asyncProperty(
      fc.array(anyArguments, { minLength: 1, maxLength: 3 }),
      sizes,
      async (all, sizes) => {
        const whole = `<think>Hm.</think>Let me see.${all.map((given) => write("mixed", given)).join("")}`;
        const shown = { text: "Let me see.", reasoning: "Hm." };
        const { calls, ...reply } = await read(split(whole, sizes));
        expect(calls).toEqual(all.map((given) => ["mixed", given]));
        expect(reply).toMatchObject({ ...shown, seen: shown });
      },
    );
    await fc.assert(property, { seed: 19, numRuns: 60 });
  });

  test("one that is quoted in reasoning, in code or in an edit is text", async () => {
    const call = write("grep", { pattern: "x" });
    for (const reply of [
      `<think>I could write ${call}</think>No.`,
      `I could write ${call}.</think>No.`,
      `create a.md\n\`\`\`\n${call}\n\`\`\``,
      `edit a.md\n<<<<<<< SEARCH\na\n=======\n${call}\n>>>>>>> REPLACE`,
    ])
      expect(await read([reply])).toMatchObject({ calls: [], text: reply.replace(/^.*<\/think>/s, "") });
  });

  test("one that stops at any point before its last value ends is never taken as whole", async () => {
    const call = write("write", { path: "a", content: `${write("grep", { pattern: "x" })} END` });
    for (let end = call.indexOf("path"); end <= call.indexOf("END") + 3; end++)
      expect(await read([call.slice(0, end)])).toMatchObject({ calls: [], malformed: expect.any(String) });
  });
});

test.each([
  '[TOOL_CALLS]grep[ARGS]{"pattern":"TODO"}',
  '[TOOL_CALLS]grep[CALL_ID]a1b2c3d4e[ARGS]{"pattern":"TODO"}',
  '[TOOL_CALLS][{"name":"grep","arguments":{"pattern":"TODO"}}]',
  "<tool_call>grep<arg_key>pattern</arg_key><arg_value>TODO</arg_value></tool_call>",
  "<tool_call>grep\n<arg_key>pattern</arg_key>\n<arg_value>TODO</arg_value>\n</tool_call>",
  '<|channel|>commentary to=functions.grep<|message|>{"pattern":"TODO"}<|call|>',
  ' to=functions.grep<|channel|>commentary json<|message|>{"pattern":"TODO"}',
  '<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>analysis to=grep code<|message|>{"pattern":"TODO"}',
  '<|tool_call>call:grep{pattern:<|"|>TODO<|"|>}<tool_call|>',
  '<|channel>thought\nHm<channel|><|tool_call>call:grep{pattern:<|"|>TODO<|"|>}<tool_call|><|tool_response>',
  '<tool_call>\n{"name": "grep", "arguments": "{\\"pattern\\": \\"TODO\\"}"}\n</tool_call>',
  "<function=grep>\n<parameter=pattern>\nTODO\n</parameter>\n</function>",
  '<function_calls><invoke name="grep"><parameter name="pattern">TODO</parameter></invoke></function_calls>',
  '{"name": "grep", "arguments": {"pattern": "TODO"}}',
  '{"type": "function", "function": {"name": "grep", "arguments": {"pattern": "TODO"}}}',
  '```json\n[{"action": "grep", "pattern": "TODO"}]\n```',
  '```xml\n<tool_call>\n{"name": "grep", "parameters": {"pattern": "TODO"}}\n</tool_call>\n```',
  '<tool_response>{"name": "grep", "arguments": {"pattern": "TODO"}}</tool_call>',
  '<|start|>assistant<|channel|>functions.grep<|channel|>analysis code<|message|>{"pattern":"TODO"}',
  '{"grep": "TODO"}',
  "<grep>TODO</grep>",
  "<grep><pattern>TODO</pattern></grep>",
  '<function=grep>{"pattern": "TODO"}</function>',
])("%j is a call, streamed a character at a time", async (reply) => {
  const { calls, text, seen, malformed } = await read([...reply]);
  expect([calls, text, seen.text, malformed]).toEqual([[["grep", { pattern: "TODO" }]], "", "", undefined]);
});

test.each([
  "<function=write><parameter=path>a.html</parameter><parameter=content><h1>Hi</h1>\nBye</parameter></function>",
  '<tool_call>{"name": "write", "arguments": {"path": "a.html", "content": "<h1>Hi</h1>\nBye"}}</tool_call>',
  "I will write it.\n<write><path>a.html</path><content><h1>Hi</h1>\nBye</content></write>",
])("%j writes the whole file", async (reply) => {
  expect((await read([reply])).calls).toEqual([["write", { path: "a.html", content: "<h1>Hi</h1>\nBye" }]]);
});

test("a reply ends where it starts to invent the results of its improvised calls", async () => {
  const call = (pattern) => `${JSON.stringify({ name: "grep", arguments: { pattern } }, null, 1)}\n`;
  const { calls, text } = await read([...`${call("a")}${call("b")}\nI will look.\nsrc/a.js:1: a`]);
  expect(calls.map(([, { pattern }]) => pattern)).toEqual(["a", "b"]);
  expect(text).toBe("I will look.\n");
  const drafted = await read([...`I could search.\n${call("a")}No need.\n</think>\nIt is fine.`]);
  expect([drafted.calls, drafted.text]).toEqual([[], "It is fine."]);
});

test.each(["%", "<tool_call>%</tool_call>"])(
  "a call that is written as Python's dictionary is read: %j",
  async (frame) => {
    const call = String.raw`{'name': 'mixed', 'arguments': {'text': 'it\'s "None" }\n\\', 'list': ["'", None], 'flag': True}}`;
    expect((await read([...frame.replace("%", () => call)])).calls).toEqual([
      ["mixed", { text: 'it\'s "None" }\n\\', list: ["'", null], flag: true }],
    ]);
  },
);

test("a value's type comes from the schema, also under another name for the tool", async () => {
  const given = { content: '{"a": 1}', count: "10", flag: "True", unknown: "7" };
  const { calls } = await read([WRITERS.qwen("write_file", given)]);
  expect(calls).toEqual([["write_file", { ...given, count: 10, flag: true }]]);
});

test.each([
  'Put this in the file:\n```json\n{"grep": "x"}\n```',
  'create a.json\n```json\n{"name": "grep", "arguments": {}}\n```',
  '{"name": "left-pad", "version": "1.0.0"}',
  "<div>grep</div>",
  "It prints <reasoning>one\ntwo</reasoning>.",
  "It looks for `<tool_call>` in the text, or for <tool_call> alone.",
  "The parser strips </think> tags, as in <think>a</think>.",
])("%j is only text", async (reply) => {
  const { calls, text, seen, malformed } = await read([...reply]);
  expect([calls, text, seen.text, malformed]).toEqual([[], reply, reply, undefined]);
});

test("once a model has made a call in its own syntax, JSON in its answer is text", async () => {
  const json = '{"name": "grep", "arguments": {}}';
  const model = await replying([WRITERS.glm("grep", {})], [json]);
  expect((await ask(model, "x", { knownTools: TOOLS })).calls).toHaveLength(1);
  expect(await ask(model, "x", { knownTools: TOOLS })).toMatchObject({ calls: [], text: json });
});

test("with no tools, a call stays in the text", async () => {
  const reply = WRITERS.qwen("grep", { pattern: "x" });
  expect(await read([...reply], {})).toMatchObject({ calls: [], text: reply, seen: { text: reply } });
});

test.each([
  ["<|channel>thought\nHm<channel|>Yes", "Gemma"],
  ["Hm</think>Yes", "GLM"],
  ["<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Yes<|return|>", "gpt-oss"],
  ["<|channel|>analysis<|message|>Hm<|channel|>final<|message|>Yes", "gpt-oss"],
])("the reasoning in %j, as %s writes it, is kept apart", async (reply) => {
  const parts = { text: "Yes", reasoning: "Hm" };
  for (const request of [{}, { knownTools: TOOLS }])
    expect(await read([...reply], request)).toMatchObject({ ...parts, seen: parts });
});
