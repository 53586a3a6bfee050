import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withIndexed } from "../../src/lab/ranker/example.js";
import { faultyLines } from "../../src/lab/retention/faults.js";
import { isHeldOut, learnFrom } from "../../src/lab/retention/learn.js";
import { outcomesOfRuns } from "../../src/lab/retention/outcomes.js";
import { signTest } from "../../src/lab/retention/report.js";
import { placeOfFix } from "../../src/lab/retention/train.js";
import { withMemory } from "../../src/memory/memory.js";
import { loadLearned } from "../../src/search/learned.js";
import { loadRanker } from "../../src/search/ranker.js";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { doubleAs, makeShop, PRICES, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const TASK = "Make the tests pass";
const FIX = doubleAs("amount * 2");
const SOUND = PRICES.replace("amount + 2", "amount * 2");
const ranker = loadRanker();

const namesIn = async (tree) =>
  (await withMemory(tree, console.warn, outcomesOfRuns)).map(({ candidates, edited, shown }) => ({
    edited: edited.map((at) => candidates[at].name),
    shown: shown.map((at) => candidates[at].name),
  }));

test("a run's outcome is the code whose edit made tests pass, unless the user takes it back", async () => {
  const tree = makeShop();
  await keyhole(tree, ["run", TASK, ...scripted([FIX])]);
  expect(await namesIn(tree)).toEqual([{ edited: ["double"], shown: [] }]);
  expect(await keyhole(tree, ["learn"])).toMatchObject({ fromRuns: 1, kept: false, exitCode: 1 });
  await keyhole(tree, ["undo"]);
  await lead(tree, TASK, ["open half\nopen double", `edit double\n${FIX}\ndone`]);
  expect(await namesIn(tree)).toEqual([{ edited: ["double"], shown: ["half"] }]);
});

/** Fixes in a tree where the fault is always in the one of ten functions that has this feature. */
function outcomesMarkedBy(feature: string, count: number) {
  return Array.from({ length: count }, (_, task) => {
    const places = Array.from({ length: 10 }, (_, at) => at);
    const fix = task % 10;
    return {
      format: 1,
      candidates: places.map((at) => ({
        path: "a.js",
        name: `f${task}_${at}`,
        kind: "function",
        startLine: at,
        endLine: at,
      })),
      columns: { [feature]: places.map((at) => +(at === fix)) },
      edited: [fix],
      shown: [],
    };
  });
}

test("weights that win on held-out tasks are kept, and the same weights again are not", () => {
  const tree = makeTree();
  const outcomes = outcomesMarkedBy("crash.peculiarity", 40);
  expect(learnFrom(tree, outcomes, ranker)).toMatchObject({ kept: true, comparison: { lost: 0 } });
  for (const one of outcomes.filter(isHeldOut)) expect(placeOfFix(one, ranker, loadLearned(tree))).toBe(1);
  expect(learnFrom(tree, outcomes, ranker)).toMatchObject({ kept: false, comparison: { won: 0, lost: 0 } });
});

test("weights that lose on held-out tasks are not kept", () => {
  const tree = makeTree();
  const outcomes = outcomesMarkedBy("crash.peculiarity", 40).map((one) =>
    isHeldOut(one)
      ? { ...one, columns: { "crash.peculiarity": one.columns["crash.peculiarity"].map((is) => 1 - is) } }
      : one,
  );
  expect(learnFrom(tree, outcomes, ranker)).toMatchObject({ kept: false, comparison: { won: 0 } });
  expect(existsSync(join(tree.root, ".keyhole", "learned.json"))).toBe(false);
});

test("learn --generate leaves the tree alone and stores what it saw; weights of another format are refused", async () => {
  const tree = makeShop({ "src/prices.js": SOUND });
  expect(await keyhole(tree, ["learn", "--generate", "2"])).toMatchObject({ fromTasks: 2, kept: false });
  expect(tree.read("src/prices.js")).toBe(SOUND);
  expect(readdirSync(join(tree.root, ".keyhole", "examples"))).toHaveLength(2);

  writeFileSync(join(tree.root, ".keyhole", "learned.json"), '{"format":99}');
  const { exitCode, stderr } = await keyhole(tree, ["context", "double", "--budget", "99", "--policy", "learned"]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain("not of a format that this Keyhole knows");
});

test("the simulator counts the packs that hold the fault, and learn takes the same tasks", async () => {
  const padding = Array.from({ length: 40 }, (_, at) => `export const idle${at} = (x) => x - ${at};\n`).join("");
  const source = { folder: makeShop({ "src/prices.js": padding + SOUND }).root };
  const seeded = (id, line, text) => ({
    id,
    task: TASK,
    source,
    faults: [{ path: "src/prices.js", line, remove: 1, insert: [text] }],
  });
  const tasks = [
    seeded("double", 42, "  return amount;"),
    seeded("half", 46, "  return 0;"),
    { id: "vague", task: TASK, source },
  ];
  const tree = makeTree({ "tasks.json": JSON.stringify(tasks) });
  const options = { env: { KEYHOLE_CACHE: makeTree().root } };

  const args = [
    "ablate",
    "--simulate",
    "--tasks",
    "tasks.json",
    "--budget",
    "100,2000",
    "--policy",
    "full,verifier",
    "--yes",
  ];
  const { cells, skipped, files } = await keyhole(tree, args, options);
  expect(cells).toMatchObject([
    { policy: "full", budget: 100, tasks: 2, kept: 0, paired: { won: 0, lost: 2, p: 0.5 } },
    { policy: "verifier", budget: 100, kept: 2, interval: [0.342, 1] },
    { policy: "full", budget: 2000, kept: 2 },
    { policy: "verifier", budget: 2000, kept: 2 },
  ]);
  expect(skipped).toMatchObject([{ id: "vague" }]);
  expect(readFileSync(files[0], "utf8").trim().split("\n")).toHaveLength(8);
  expect(await keyhole(tree, ["learn", "--tasks", "tasks.json", "--yes"], options)).toMatchObject({ fromTasks: 2 });
  expect((await keyhole(tree, [...args, "--window", "4096"])).stderr).toContain("--window has no use");
});

test("faulty lines are found after earlier faults, beside a gap, and in a solution", async () => {
  const path = "a.py";
  const tree = makeTree({ [path]: "def f():\n    a()\n    b()\n\n\ndef g():\n    c()\n" });
  await withIndexed(tree.root, async (graph) => {
    const lines = (task) => faultyLines(graph, task).map(({ startLine, endLine }) => [startLine, endLine]);
    const faults = [
      { path, line: 4, remove: 1, insert: [] },
      { path, line: 8, remove: 1, insert: ["    c()"] },
    ];
    expect(lines({ faults })).toEqual([
      [3, 3],
      [7, 7],
    ]);
    const solution = "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n def f():\n+    z()\n     a()\n-    b()\n";
    expect(lines({ faults: [], solution })).toEqual([
      [2, 2],
      [3, 3],
    ]);
  });
});

test("the sign test is exact, and holds for many tasks", () => {
  expect(signTest(9, 1)).toBeCloseTo(22 / 1024, 10);
  expect(signTest(0, 0)).toBe(1);
  expect(signTest(1000, 1000)).toBe(1);
});
