import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createCounter } from "../../src/model/counter.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { tool, user, words } from "./harness.js";

vi.mock("../../src/model/estimate.js", { spy: true });

const tools = [tool("read", { path: "string" }), tool("bash", { command: "string" })];
const CODE = readFileSync(new URL("./counter.test.ts", import.meta.url), "utf8");

const step = (result, reasoning = "", command = "ls") => [
  {
    role: "assistant",
    content: "",
    reasoning,
    calls: [{ id: "a", name: "bash", arguments: JSON.stringify({ command }) }],
  },
  { role: "tool", callId: "a", name: "bash", content: result },
];

/** The text of a prompt, by a template that shows the values of arguments bare. */
function rendered({ messages }, showsReasoning = true) {
  const parts = messages.flatMap(({ role, content, reasoning, calls = [] }) => [
    role,
    showsReasoning && reasoning,
    content,
    ...calls.flatMap((call) => [call.name, ...Object.values(JSON.parse(call.arguments))]),
  ]);
  return [JSON.stringify(tools.map((one) => ({ type: "function", function: one }))), ...parts]
    .filter(Boolean)
    .join("\n");
}

const passage = fc.oneof(
  fc.tuple(fc.nat(CODE.length), fc.nat(2000)).map(([start, length]) => CODE.slice(start, start + length)),
  fc
    .tuple(fc.constantFrom(" ", "-", "=\n", "7", "1 2 ", "a ", "語", '"\\', " internationalization"), fc.nat(900))
    .map(([piece, times]) => piece.repeat(times)),
);

test.each([
  ["by characters", (prompt) => Math.floor(rendered(prompt).length / 3.5)],
  ["as Qwen does", (prompt) => estimateTokens(rendered(prompt))],
  ["as Qwen does, without the reasoning", (prompt) => estimateTokens(rendered(prompt, false))],
])("a server that counts %s never finds more than was counted, and is never thought to cut", (_how, truly) => {
  const steps = fc.array(fc.tuple(fc.tuple(passage, passage, passage), fc.nat(5)), { minLength: 1, maxLength: 8 });
  const property = fc.property(steps, (all) => {
    const counter = createCounter();
    const opening = [{ role: "system", content: CODE.slice(0, 900) }, ...user("Mend it.")];
    let messages = opening;
    for (const [texts, luck] of [[undefined], ...all]) {
      if (texts) messages = [...(luck === 0 ? opening : messages), ...step(...texts)];
      const prompt = { messages, tools };
      expect(counter.count(prompt)).toBeGreaterThanOrEqual(truly(prompt));
      expect(counter.wasCut(prompt, truly(prompt), undefined)).toBe(false);
      counter.learn(prompt, truly(prompt));
    }
  });
  fc.assert(property, { seed: 18, numRuns: 40 });
});

test("only what was added since the server's last count is estimated, also after another prompt", () => {
  const counter = createCounter();
  const messages = user(words(5000));
  counter.learn({ messages, tools }, 4000);
  counter.learn({ messages: user(words(300)) }, 300);
  expect(counter.count({ messages: [...messages, ...step("ok")], tools }) - 4000).toSatisfy(
    (more) => more > 0 && more < 100,
  );
});

test("tools, calls and reasoning all count", () => {
  const count = (messages, offered = undefined) => createCounter().count({ messages, tools: offered });
  const least = count(step("ok"));
  for (const more of [count(step("ok", words(99))), count(step("ok", "", words(99))), count(step("ok"), tools)])
    expect(more).toBeGreaterThan(least + 99);
});

test("the caution after an overflow outlasts any number of good reports", () => {
  const counter = createCounter();
  counter.distrust();
  for (let count = 0; count < 20; count++) counter.learn({ messages: user(words(1000)) }, 1000);
  expect(counter.count({ messages: user(words(2000)) })).toBeGreaterThan(3000);
});

test("a message is measured once, though it is built anew for each step", () => {
  const counter = createCounter();
  const prompt = (length) => ({ messages: Array.from({ length }, (_, at) => step(`result ${at}`)).flat(), tools });
  counter.count(prompt(299));
  vi.mocked(estimateTokens).mockClear();
  counter.count(prompt(300));
  expect(vi.mocked(estimateTokens).mock.calls.map(([text]) => text.trim())).toEqual(["result 299", "result"]);
});
