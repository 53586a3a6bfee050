import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadLearned } from "../../src/search/learned.js";
import { keyhole } from "../support/cli.js";
import { releasedTree } from "../support/released.js";
import { eventsOf, scriptedModel } from "../support/shop.js";
import { startViewer } from "../support/viewer.js";

// What users stored with Keyhole 0.1.0 has to open whole.

/** Oldest first. */
const RUNS = [
  ["src/label.js", "applied", "src/label.js"],
  ["Fix double", "verified", "src/prices.js"],
  ["Fix vat", "verified", "src/tax.js"],
  ["Tidy the cart", "verified", "src/cart.js"],
  ["How does tip work?", "answered"],
  ["Is that right?", "answered"],
  ["Fix tip", "verified", "src/tips.js"],
  ["Fix fee and toll", "stopped", "src/fees.js"],
  ["Fix rate and levy", "stopped", "src/rates.js"],
  ["Fix spare, wrongly", "failed"],
  ["Fix spare, as a dry run", "previewed"],
  ["Fix spare, to be undone", "undone"],
  ["Fix points and bonus", "running", "src/points.js"],
  ["Fix refund", "running"],
];

const code = (name: string, expression: string) =>
  `\`\`\`js\nexport function ${name}(amount) {\n  return ${expression};\n}\n\`\`\``;

async function open() {
  const tree = releasedTree();
  const { runs } = await keyhole(tree, ["runs"]);
  return { tree, runs, idOf: (task: string) => runs.find((run) => run.task === task).runId };
}

test("its runs, changes, findings and weights are all there, and become private", async () => {
  const { tree, runs, idOf } = await open();
  expect(runs.toReversed().map(({ task, status, changedFiles }) => [task, status, ...changedFiles])).toEqual(RUNS);
  const modeOf = (path: string) => statSync(join(tree.root, path)).mode & 0o777;
  expect([".keyhole", ".keyhole/memory.db"].map(modeOf)).toEqual([0o700, 0o600]);

  for (const [task, applied, line] of [
    ["Tidy the cart", true, "+  return amount * 0.5;"],
    ["Fix spare, wrongly", false, "+  return amount * 7;"],
  ]) {
    expect(await keyhole(tree, ["diff", idOf(task)])).toMatchObject({ applied, diff: expect.stringContaining(line) });
  }

  const { entries } = await keyhole(tree, ["memory", "list"]);
  expect(entries).toHaveLength(18);
  expect(entries).toContainEqual(
    expect.objectContaining({ kind: "link", symbols: ["src/tax.js::vat", "src/prices.js::double"] }),
  );
  expect(loadLearned(tree)).toEqual(JSON.parse(tree.read(".keyhole/learned.json")));
});

test("the killed run's edit is recovered, and finished, stopped and killed runs can be undone", async () => {
  const { tree, idOf } = await open();
  expect(tree.read("src/refunds.js")).toContain("Math.max");
  for (const [task, path, line] of [
    ["src/label.js", "src/label.js", "String(amount)"],
    ["Tidy the cart", "src/cart.js", "amount + 0"],
    ["Fix rate and levy", "src/rates.js", "rate(amount) {\n  return amount;"],
    ["Fix points and bonus", "src/points.js", "points(amount) {\n  return amount;"],
  ]) {
    expect(await keyhole(tree, ["undo", idOf(task)])).toMatchObject({ restored: [path], left: [] });
    expect(tree.read(path)).toContain(line);
  }
  expect(tree.read("src/refunds.js")).not.toContain("Math.max");
  expect(await keyhole(tree, ["redo"])).toMatchObject({ restored: ["src/points.js"] });
});

test.each([
  ["Fix fee and toll", "src/fees.js", Array(2).fill(`edit toll\n${code("toll", "amount - 6")}\ndone`)],
  ["Fix points and bonus", "src/points.js", Array(2).fill(`edit bonus\n${code("bonus", "amount * 5")}\ndone`)],
  ["Fix rate and levy", "src/rates.js", Array(6).fill({ when: "function levy", reply: code("levy", "amount - 3") })],
  ["Fix refund", "src/refunds.js", Array(6).fill({ when: "function refund", reply: code("refund", "amount - 1") })],
])("%j resumes to its end, once its test command is trusted", async (task, path, replies) => {
  const { tree, idOf } = await open();
  const resume = () => keyhole(tree, ["resume", idOf(task), ...scriptedModel(replies)]);
  expect(await resume()).toMatchObject({ exitCode: 2, error: expect.stringContaining(`keyhole trust ${idOf(task)}`) });
  await keyhole(tree, ["trust", idOf(task)]);
  expect(await resume()).toMatchObject({ status: "verified", changedFiles: [path] });
});

test("the chat goes on from its earlier turns", async () => {
  const { tree } = await open();
  const flags = [...scriptedModel(["done A tenth, in src/tips.js::tip."]), "--lead", "model"];
  const { turns } = await keyhole(tree, ["chat", "--continue", ...flags], { input: "What did you change?\n" });
  expect(turns).toMatchObject([{ status: "answered" }]);
  expect(JSON.stringify(eventsOf(tree, turns[0].runId, "prompt")[0].messages)).toMatch(/Is that right\?.*Fix tip/);
});

test("the viewer shows every run with its steps, and the plan", async () => {
  const { tree, runs, idOf } = await open();
  const { ask } = await startViewer(tree);
  for (const { runId, kind, task } of runs) {
    const { run } = await ask(`state?run=${runId}`);
    expect([run.task, run.rows.length > 0]).toEqual([task, kind === "run"]);
  }
  const { run } = await ask(`state?run=${idOf("Tidy the cart")}`);
  expect(run.plan.map(({ state }) => state)).toEqual(["done", "done"]);
  expect(run.totals.resets).toBeGreaterThan(0);
  expect((await ask(`changes?run=${idOf("Fix vat")}`)).patch).toContain("+  return amount / 5;");
  expect(run.rows.filter(({ state }) => state !== "done")).toEqual([]);
  for (const task of ["Fix double", "Fix vat"])
    expect(await ask(`tests?run=${idOf(task)}`)).toMatchObject({ goal: [{ passes: true }], failures: [] });
  expect((await ask(`tests?run=${idOf("Fix rate and levy")}`)).failures).toMatchObject([
    { test: expect.stringContaining("levy") },
  ]);
});

test("its verified runs are exported, without the edit that was taken back", async () => {
  const { runs, rows } = await keyhole(releasedTree(), ["export"]);
  const learned = rows.flatMap(({ messages }) =>
    messages.filter(({ role, weight }) => role === "assistant" && weight !== 0),
  );
  const text = learned.map(({ content }) => content).join("\n");
  expect(runs).toBe(4);
  for (const said of ["amount * 2", "open vat", "amount / 5", "amount * 0.5", "amount / 10"])
    expect(text).toContain(said);
  expect(text).not.toContain("twice(amount)");
});
