import { expect, test } from "vitest";
import { hasSaidEnough, readCalls } from "../../src/agent/model-led/calls.js";
import { showHistory } from "../../src/agent/model-led/history.js";
import { instructionsFor } from "../../src/agent/model-led/prompts.js";
import { chooseRoute } from "../../src/agent/routes.js";
import { estimateTokens } from "../../src/model/estimate.js";

const actionsIn = (reply: string) => readCalls(reply).calls.map(({ verb, argument }) => `${verb} ${argument}`.trim());

test.each([
  ["search tax rate\nopen a.py::f", ["search tax rate", "open a.py::f"]],
  ["I will look first.\n\n- `open src/a.py:3-9`\n**Action:** callers f", ["open src/a.py:3-9", "callers f"]],
  ["```\nsearch tax\ngrep def f\\(\n```", ["search tax", "grep def f\\("]],
  ["open a.py::f - def f(x):", ["open a.py::f"]],
  ["open a.py::f (lines 3-9)", ["open a.py::f"]],
  ["Open src/a.py\nOPEN b.py", ["open src/a.py", "open b.py"]],
  ["open test/a.test.js::adds two numbers", ["open test/a.test.js::adds two numbers"]],
  ["open a.py\nopen a.py", ["open a.py"]],
  ["<think>\nopen secret.py\n</think>\ntest", ["test"]],
  ["open a.py, open b.py::f, g", ["open a.py", "open b.py::f", "open g"]],
  ["Done.", ["done"]],
  ["Search the code for it.\nNote: this is hard.\nopen the file and look\nDelete src/a.py", []],
  ['{"name": "open", "arguments": {"symbol": "a.py::f"}}', ["open a.py::f"]],
  ['```json\n[{"action": "search", "query": "tax"}, {"callers": "f"}]\n```', ["search tax", "callers f"]],
  ['<tool_call>\n{"name": "grep", "arguments": "{\\"pattern\\": \\"x\\"}"}\n</tool_call>', ["grep x"]],
  ["<function=open>\n<parameter=path>\na.py\n</parameter>\n</function>", ["open a.py"]],
  ["<search>tax rate</search>", ["search tax rate"]],
])("the actions of %j are read", (reply, actions) => {
  expect(actionsIn(reply)).toEqual(actions);
});

test("code, steps and an answer stay with their action, whatever their lines start with", () => {
  const blocks = "<<<<<<< SEARCH\nopen a\n=======\nopen b\n>>>>>>> REPLACE";
  const reply = `plan\n1. open x\n2. test\nedit a.sh\n${blocks}\ncreate b.sh\n\`\`\`sh\ntest -f a\n\`\`\`\ndone It works.\nrun it to see`;
  expect(readCalls(reply).calls).toEqual([
    { verb: "plan", argument: "", body: "1. open x\n2. test" },
    { verb: "edit", argument: "a.sh", body: blocks },
    { verb: "create", argument: "b.sh", body: "```sh\ntest -f a\n```" },
    { verb: "done", argument: "It works.", body: "run it to see" },
  ]);
});

test("a stream is ended once it invents a result or lists actions without end, and never inside code", () => {
  const prose = "The function does this and that.\n".repeat(10);
  expect(hasSaidEnough(`open a.py\n${prose}`)).toBe(true);
  expect(hasSaidEnough("open a.py::f (lines 1-9):\n")).toBe(true);
  expect(hasSaidEnough(Array.from({ length: 30 }, (_, n) => `open f${n}\n`).join(""))).toBe(true);
  expect(hasSaidEnough(`open a.py\nedit f\n\`\`\`\n${prose}`)).toBe(false);
  expect(hasSaidEnough(`done\n${prose.repeat(20)}`)).toBe(false);
});

test.each([
  ["How does the cache expire?", "explain"],
  ["Explain the retry logic", "explain"],
  ["Why does parse crash? Please fix it", "fix"],
  ["Please add unit tests for parse", "tests"],
  ["Add a --verbose flag, with tests", "feature"],
  ["Implement parse so that the tests pass", "fix"],
  ["Rename parse to read", "refactor"],
  ["When the list is empty, sort crashes", "fix"],
  ["List is not sorted after insert", "fix"],
  ["Test test_parse fails", "fix"],
  ["Merge fails on empty frames", "fix"],
  ["parse() drops the last field", "fix"],
])("%j takes the %s route", (task, route) => {
  expect(chooseRoute(task, "auto").name).toBe(route);
});

test.each(["fix", "feature", "refactor", "tests", "explain"])(
  "the instructions of %s are under 400 tokens",
  (route) => {
    expect(estimateTokens(instructionsFor(chooseRoute("", route)))).toBeLessThan(400);
  },
);

test("history takes the same room after 500 handoffs as after 20, and keeps a fact that often came up", () => {
  const handoffs = Array.from({ length: 500 }, (_, n) => ({
    goal: `step ${n}`,
    done: `changed file number ${n}`,
    learned: n < 5 ? ["amounts are in cents"] : [`fact ${n}`],
    tried: "",
    next: "go on",
  }));
  const [early, late] = [showHistory(handoffs.slice(0, 20), 300), showHistory(handoffs, 300)];
  for (const text of [early, late]) expect(estimateTokens(text)).toBeLessThanOrEqual(310);
  expect(late).toMatch(/amounts are in cents[\s\S]*number 498[\s\S]*did: changed file number 499/);
});
