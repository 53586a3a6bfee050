import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parseSymbols } from "../../src/graph/parse.js";
import { readTasks } from "../../src/lab/tasks/read.js";
import { keyhole } from "../support/cli.js";
import { makeTree } from "../support/tree.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TASKS = readTasks(join(ROOT, "ladder"));

test("rungs 1 to 4 each cover Python, TypeScript and Go", () => {
  for (const rung of [1, 2, 3, 4]) {
    const languages = TASKS.filter((task) => task.rung === rung).map(({ language }) => language);
    expect(new Set(languages)).toEqual(new Set(["python", "typescript", "go"]));
  }
  expect(TASKS.filter(({ borrow }) => borrow?.solution)).toHaveLength(10);
});

test("every patch still applies to its project", async () => {
  for (const { source, hiddenTests, solution } of TASKS.filter(({ rung }) => rung === 3 || rung === 4)) {
    const { root } = makeTree();
    cpSync(source.folder, root, { recursive: true });
    for (const input of [hiddenTests, solution]) await execa("git", ["apply", "-"], { cwd: root, input });
  }
});

/** The reply that puts the faulty function back as it was. */
async function mending({ source, faults: [{ path, line }], failing: [when] }) {
  const text = readFileSync(join(source.folder, path), "utf8");
  const symbols = await parseSymbols(path, text);
  const { name, startLine, endLine } = symbols.findLast((symbol) => symbol.startLine <= line && line <= symbol.endLine);
  const sound = text.split("\n").slice(startLine - 1, endLine);
  return { when, reply: [`edit ${path}::${name}`, "```", ...sound, "```"].join("\n") };
}

test("bench solves a task of rung 1 in each language on the scripted model", { timeout: 400_000 }, async () => {
  const tree = makeTree();
  const tasks = [...new Map(TASKS.flatMap((task) => (task.rung === 1 ? [[task.language, task]] : []))).values()];
  cpSync(join(ROOT, "ladder", "projects"), tree.root, { recursive: true });
  // Keyhole's own vitest stands in for the one that the set-up would download.
  symlinkSync(join(ROOT, "node_modules"), join(tree.root, "lending", "node_modules"), "junction");
  const offline = tasks.map((task) => ({ ...task, source: { folder: basename(task.source.folder) }, setup: [] }));
  tree.write("tasks.json", JSON.stringify(offline));
  tree.write("script.json", JSON.stringify([...(await Promise.all(tasks.map(mending))), "done Fixed."]));

  const flags = ["--tasks", "tasks.json", "--model", "script/script.json", "--lead", "model", "--yes"];
  const { rows, stderr } = await keyhole(tree, ["bench", ...flags], { env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" } });
  expect(rows, stderr).toMatchObject(tasks.map(({ id }) => ({ id, status: "verified", solved: true, restored: true })));
});

test("a borrowed solution is what a check tries", async () => {
  const tree = makeTree({
    "old/double.js": "module.exports = (n) => n + 2;",
    "new/double.js": "module.exports = (n) => n * 2;",
    "new/other.js": "",
    "new/check.js": 'require("node:assert").equal(require("./double.js")(3), 6);',
  });
  const taskWith = (id: string) => ({
    ...{ id, task: "Fix it.", source: { folder: "old" }, test: "node check.js" },
    borrow: { from: { folder: "new" }, paths: ["check.js"], solution: [`${id}.js`] },
  });
  tree.write("tasks.json", JSON.stringify(["double", "other"].map(taskWith)));
  const { checks } = await keyhole(tree, ["bench", "--tasks", "tasks.json", "--check", "--yes"]);
  expect(checks).toMatchObject([{ sound: true }, { problem: expect.stringContaining("With its solution it still") }]);
});

test("a patch file that is missing is named", () => {
  const task = { id: "a", task: "Fix it.", source: { folder: "a" }, solution: { file: "fix.patch" } };
  const { root } = makeTree({ "task.json": JSON.stringify(task) });
  expect(() => readTasks(join(root, "task.json"))).toThrow(/solution: .*fix\.patch/);
});
