import { expect, test } from "vitest";
import { fixedPrompt } from "../../src/agent/prompts.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { hasSaidEnough, readActions } from "../../src/tools/action-lines.js";
import { TOOLS } from "../../src/tools/table.js";

const actionsIn = (reply: string) => readActions(reply).calls.map(({ verb, argument }) => `${verb} ${argument}`.trim());

test.each([
  ["search tax rate\nopen a.py::f", ["search tax rate", "open a.py::f"]],
  ["I will look first.\n\n- `open src/a.py:3-9`\n**Action:** callers f", ["open src/a.py:3-9", "callers f"]],
  ["```\nsearch tax\ngrep def f\\(\n```", ["search tax", "grep def f\\("]],
  ["open a.py::f - def f(x):", ["open a.py::f"]],
  ["open a.py::f (lines 3-9)", ["open a.py::f"]],
  ["Open src/a.py\nOPEN b.py", ["open src/a.py", "open b.py"]],
  ["open test/a.test.js::adds two numbers", ["open test/a.test.js::adds two numbers"]],
  ["open a.py\nopen a.py", ["open a.py"]],
  ["open a.py, open b.py::f, g", ["open a.py", "open b.py::f", "open g"]],
  ["read @a1b2:10-20\nRead src/a.py::f\nRead the code first.", ["open @a1b2:10-20", "open src/a.py::f"]],
  ["Done.", ["done"]],
  ["Search the code for it.\nNote: this is hard.\nopen the file and look\nDelete src/a.py", []],
])("the actions of %j are read", (reply, actions) => {
  expect(actionsIn(reply)).toEqual(actions);
});

test("code, steps and an answer stay with their action, whatever their lines start with", () => {
  const blocks = "<<<<<<< SEARCH\nopen a\n=======\nopen b\n>>>>>>> REPLACE";
  const reply = `plan\n1. open x\n2. test\nedit a.sh\n${blocks}\ncreate b.sh\n\`\`\`sh\ntest -f a\n\`\`\`\ndone It works.\nrun it to see`;
  expect(readActions(reply).calls).toEqual([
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

test("at a window of 4,096 the instructions for action lines take at most 450 tokens", () => {
  const { system } = fixedPrompt({ tools: TOOLS, model: { window: 4096 }, settings: { protocol: "text" } });
  expect(estimateTokens(system)).toBeLessThanOrEqual(450);
});
