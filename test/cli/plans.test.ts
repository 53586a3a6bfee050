import { join } from "node:path";
import { expect, test } from "vitest";
import { startRun } from "../../src/index.js";
import { keyhole } from "../support/cli.js";
import { fence, lead } from "../support/model.js";
import { doubleAs, makeShop, PRICES } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const SOUND = PRICES.replace("amount + 2", "amount * 2");
const shop = (files = {}) => makeShop({ "src/prices.js": SOUND, ...files });
const halfAs = (expression: string) =>
  `edit half\n${fence(`export function half(amount) {\n  return ${expression};\n}`)}`;
const PLAN = "plan\n1. Swap the factors in src/prices.js::double\n2. Multiply in src/prices.js::half";
const SWAP = `edit double\n${doubleAs("2 * amount")}\ndone swapped`;

test("each item gets a fresh episode with its own code, and one that breaks a test is sent back", async () => {
  const { requests, prompts, ...report } = await lead(shop(), "Tidy the prices", [
    PLAN,
    SWAP,
    `${halfAs("amount * 5")}\ndone`,
    `${halfAs("amount * 0.5")}\ndone`,
  ]);
  expect(requests.map(({ messages }) => messages.length)).toEqual([2, 2, 2, 4]);
  expect(prompts[1]).toMatch(/2\. Multiply[\s\S]*return amount \* 2[\s\S]*Now do only step 1/);
  expect(prompts[1]).not.toContain("amount / 2");
  expect(prompts[2]).toMatch(/swapped[\s\S]*amount \/ 2[\s\S]*3 pass[\s\S]*Now do only step 2/);
  expect(prompts[3]).toContain("This test fails: test/prices.test.js > half of six is three");
  expect(report).toMatchObject({ status: "verified", plan: [{ done: true }, { done: true }] });
});

test("at a limit the finished items stay and the broken one goes, and resume goes on from there", async () => {
  const tree = shop();
  const stopped = await lead(tree, "Tidy the prices", [PLAN, SWAP, halfAs("0")], ["--max-steps", "3"]);
  expect(stopped).toMatchObject({ exitCode: 1, status: "stopped", plan: [{ done: true }, { done: false }] });
  expect(tree.read("src/prices.js")).toBe(SOUND.replace("amount * 2", "2 * amount"));

  const script = makeTree({
    "r.json": JSON.stringify([{ when: "Now do only step 2", reply: `${halfAs("amount * 0.5")}\ndone` }]),
  });
  expect(await keyhole(tree, ["resume", "--yes", "--model", `script/${join(script.root, "r.json")}`])).toMatchObject({
    status: "verified",
  });
});

test("a plan can be revised, added to and ticked along the way", async () => {
  const { plan } = await lead(shop(), "Tidy the prices", [
    PLAN,
    `plan\n1. Check the README\n2. Read the tests`,
    `todo Say so\ntick 2\n${SWAP}`,
    "done",
    "tick 4",
  ]);
  expect(plan).toEqual(
    ["Swap the factors in src/prices.js::double", "Check the README", "Read the tests", "Say so"].map((text) => ({
      text,
      done: true,
    })),
  );
});

test("whoever starts a run may change its plan, or refuse it", async () => {
  const model = `script/${join(makeTree({ "r.json": JSON.stringify([PLAN, SWAP]) }).root, "r.json")}`;
  const run = (reviewPlan) =>
    startRun(shop(), "Tidy the prices", { settings: { model }, confirm: async () => true, reviewPlan });
  expect(await run(async (items) => items.slice(0, 1))).toMatchObject({ status: "verified", plan: [{ done: true }] });
  await expect(run(async () => undefined)).rejects.toThrow("The plan was not approved");
});

test("a changed signature makes items of its callers, and tests may fail until they are done", async () => {
  const cart = 'import { half } from "./prices.js";\n\nexport function share(amount) {\n  return half(amount);\n}\n';
  const replace = (path, from, to) => `edit ${path}\n<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE\ndone`;
  const { prompts, ...report } = await lead(shop({ "src/cart.js": cart }), "Refactor half to take its divisor", [
    `edit half\n${fence("export function half(amount, divisor) {\n  return amount / divisor;\n}")}\ndone`,
    {
      when: "Update src/cart.js::share:",
      reply: replace("src/cart.js", "  return half(amount);", "  return half(amount, 2);"),
    },
    replace("test/prices.test.js", "  assert.equal(half(6), 3);", "  assert.equal(half(6, 2), 3);"),
  ]);
  expect(prompts[1]).toMatch(
    /return half\(amount\)[\s\S]*fail until the callers are updated[\s\S]*is now `.*half\(amount, divisor\)`/,
  );
  expect(report).toMatchObject({ status: "verified", plan: [{ done: true }, { done: true }] });
});

test.each([
  ["goal: read\ndone: read two\nlearned: big.js::f0 holds the rate\ntried: none\nnext: open f3", "holds the rate"],
  ["Sure! I am happy to help.", "did: open f0; open f1"],
])("at the threshold the episode ends with a handoff, given %j", async (handoff, carried) => {
  const body = (n) => Array.from({ length: 70 }, (_, line) => `  rate += ${n} * ${line};`).join("\n");
  const tree = shop({ "big.js": [0, 1, 2, 3].map((n) => `export function f${n}(rate) {\n${body(n)}\n}`).join("\n") });
  const replies = [
    { when: "note where the work stands", reply: handoff },
    "open f0",
    "open f1",
    "open f2",
    "open f3",
    "done In big.js::f0",
  ];
  const { requests, prompts, ...report } = await lead(tree, "Where is the rate?", replies);

  const fresh = requests.findIndex(({ messages }, at) => at > 0 && messages.length === 2);
  expect(prompts[fresh - 1]).toContain("note where the work stands");
  expect(prompts[fresh]).toMatch(
    new RegExp(`^Task: Where is the rate\\?[\\s\\S]*${carried}[\\s\\S]*Latest results:\\n> open f`),
  );
  expect(report.status).toBe("answered");
  expect(report.peakPromptTokens).toBeLessThan(4096);
  const { entries } = await keyhole(tree, ["memory", "list", "--kind", "finding"]);
  expect(entries.some(({ text, symbols }) => text === "big.js::f0 holds the rate" && symbols[0] === "big.js::f0")).toBe(
    handoff.includes("learned"),
  );
});
