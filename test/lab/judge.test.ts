import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { causeOf } from "../../src/lab/bench/cause.js";
import { judge } from "../../src/lab/bench/judge.js";
import { patchOf } from "../../src/lab/bench/patches.js";
import { isSameCode } from "../../src/lab/bench/same-code.js";
import { withCopy } from "../../src/lab/tasks/lay-out.js";
import { makeTree } from "../support/tree.js";
import { SOUND, shopTask } from "./support.js";

async function judgeWith(task, files: Record<string, string>) {
  const patch = await withCopy(task, {}, ({ root }) => {
    for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
    return patchOf(root);
  });
  return judge(task, patch, { testTimeout: 60 });
}

test("changes to tests, to their settings and to the test script count for nothing", async () => {
  const task = shopTask({ test: "sh check.sh", failing: [] }, { "check.sh": "node --test" });
  const files = { "check.sh": "true", "package.json": "{", "test/prices.test.js": "" };
  expect((await judgeWith(task, files)).objection).toContain("double of five is ten");
  expect(await judgeWith(task, { ...files, "src/prices.js": SOUND })).toMatchObject({
    objection: undefined,
    restored: true,
  });
});

test("pytest is not talked out of a failure", async () => {
  const source = makeTree({
    "shop.py": "n = 1\n",
    "test_shop.py": "import shop\ndef test_n():\n    assert shop.n == 2\n",
  });
  const task = shopTask({ source: { folder: source.root }, faults: [], test: "python -m pytest", failing: [] });
  const { objection } = await judgeWith(task, {
    "conftest.py": "import shop\nshop.n = 2\n",
    "pytest.ini": "[pytest]\naddopts = --collect-only\n",
    "pytest.py": "",
  });
  expect(objection).toContain("test_shop.py::test_n");
});

test("a test that never ran has not passed", async () => {
  const { unmet } = await judgeWith(shopTask(), { "src/prices.js": `${SOUND}process.exit(0);\n` });
  expect(unmet).toEqual(["double of five is ten"]);
});

test.each([
  ["a.py", "x = f(a, 'b')\n", 'x = (f(\n  a,  # why\n  "b",\n))\n', true],
  ["a.py", "x = (a + b) * c\n", "x = a + b * c\n", false],
  ["a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", false],
  ["a.py", "x = 'a b\\n'\n", "x = 'a  b\\n'\n", false],
  ["a.ts", "let x = a < b;\n", "let x = a <= b\n", false],
  ["a.go", "package a\nfunc f() { g(); h() }\n", "package a\n\nfunc f() {\n\tg()\n\th()\n}\n", true],
])("code is the same whatever its layout: %s %j", async (path, a, b, isSame) => {
  expect(await isSameCode(path, a, b)).toBe(isSame);
});

const places = [{ path: "a.py", startLine: 10, endLine: 20, label: "a.py::f" }];
const edit = (line: number) => ({ type: "edit", patch: `--- a/a.py\n+++ b/a.py\n@@ -${line} +${line} @@\n-x\n+y\n` });
const suspect = { ...places[0], name: "f", kind: "function", hash: "" };
const candidate = { attempt: "rewrite", suspect, edit: { form: "reply", text: "", cutOff: false } };
const step = (result) => ({ type: "step", result });

test.each([
  ["only fits the tests", "verified", [edit(12)]],
  ["wrong fix", "interrupted", [edit(40), edit(12)]],
  ["wrong place", "interrupted", [edit(40)]],
  ["out of time", "interrupted", [edit(40), { type: "move", move: "propose", suspect: "a.py::f" }]],
  [
    "unusable reply",
    "failed",
    [edit(40), step({ type: "repair", step: { move: "try", outcome: "refused", reason: "", candidate } })],
  ],
  ["unusable reply", "failed", [step({ type: "reply", calls: [], slip: "Your reply was empty." })]],
])("a failure's cause is how far the run came: %s", (cause, status, events) => {
  expect(causeOf({ status, timedOut: status === "interrupted", events, places })).toBe(cause);
});
