import { expect, test } from "vitest";
import { startRun } from "../../src/index.js";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { nativeScript } from "../support/native.js";
import { makeShop } from "../support/shop.js";

const PLAN = "plan\n1. Read double\n2. Read half";

test("a plan can be revised, added to and ticked, and outlasts a limit", async () => {
  const tree = makeShop();
  const replies = [PLAN, "tick 1\nplan\n1. Check the README\n2. Read the tests", "todo Say so\ntick 3"];
  const stopped = await lead(tree, "Look around", replies, ["--max-steps", "3"]);
  expect(stopped).toMatchObject({ exitCode: 1, status: "stopped", limit: "steps" });
  expect(stopped.plan).toEqual([
    { text: "Read double", done: true },
    { text: "Check the README", done: false },
    { text: "Read the tests", done: true },
    { text: "Say so", done: false },
  ]);

  const model = nativeScript([{ when: "2. Check the README\n4. Say so", reply: "tick 2\ntick 4\ndone Looked." }]);
  const { status, plan } = await keyhole(tree, ["resume", "--yes", "--model", model]);
  expect([status, plan.filter(({ done }) => done).length]).toEqual(["answered", 4]);
});

test("whoever starts a run may change its plan, or refuse it", async () => {
  const settings = { model: nativeScript([PLAN, "done Looked."]) };
  const run = (reviewPlan) => startRun(makeShop(), "Look around", { settings, confirm: async () => true, reviewPlan });
  expect(await run(async (items) => items.slice(0, 1))).toMatchObject({ plan: [{ text: "Read double" }] });
  await expect(run(async () => undefined)).rejects.toThrow("The plan was not approved");
});

test("what the model writes at a handoff opens the next episode, and becomes a finding", async () => {
  const body = (n) => Array.from({ length: 70 }, (_, line) => `  rate += ${n} * ${line};`).join("\n");
  const numbers = [0, 1, 2, 3, 4, 5];
  const tree = makeShop({
    "big.js": numbers.map((n) => `export function charge${n}(rate) {\n${body(n)}\n}`).join("\n"),
  });
  const notes = { when: "about to be cleared", reply: "big.js::charge0 holds the rate\nnext: read on" };
  const replies = [notes, notes, notes, ...numbers.map((n) => `open charge${n}`), "done In big.js"];
  const { requests, ...report } = await lead(tree, "What is halved?", replies, ["--handoff", "model"]);

  const fresh = requests.map(({ messages }) => messages[1].content).find((text) => text.includes("were cleared"));
  expect(fresh).toMatch(/^Task: What is halved\?[\s\S]*big.js::charge0 holds the rate/);
  expect(report).toMatchObject({ status: "answered", modelCalls: 7 + report.resets });
  expect(report.peakPromptTokens).toBeLessThan(4096);
  const { entries } = await keyhole(tree, ["memory", "list", "--kind", "finding"]);
  const anchored = entries.filter(({ text }) => text.endsWith("holds the rate")).map(({ symbols }) => symbols[0]);
  expect(anchored[0]).toBe("big.js::charge0");
});
