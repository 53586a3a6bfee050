import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { doubleAs, eventsOf, makeShop, PRICES, scriptedModel } from "../support/shop.js";
import { inTerminal, KEYS } from "../support/terminal.js";

const { down } = KEYS;
const FIX = `edit double\n${doubleAs("amount * 2")}\ndone`;

function ask(tree, lead: string, replies: string[], task = "Make the tests pass") {
  const model = scriptedModel(replies).filter((flag) => flag !== "--yes");
  return inTerminal(tree, ["run", task, "--lead", lead, "--no-sandbox", ...model]);
}

async function promptsOf(tree) {
  const [{ runId }] = (await keyhole(tree, ["runs"])).runs;
  return eventsOf(tree, runId, "prompt").map(({ messages }) => messages.at(-1).content);
}

test("a model's edit is shown before it is written, and the reason to decline it reaches the model", async () => {
  const tree = makeShop();
  const session = ask(tree, "model", [`edit double\n${doubleAs("amount + amount")}\ndone`, FIX]);
  await session.answer("try edits");
  await session.shows("+  return amount + amount;");
  expect(tree.read("src/prices.js")).toBe(PRICES);
  await session.answer("Make this edit", down, down, down);
  await session.answer("Why not", "multiply");
  await session.answer("Make this edit");

  expect(await session.exitCode).toBe(0);
  expect(tree.read("src/prices.js")).toContain("amount * 2");
  expect((await promptsOf(tree))[1]).toContain("The user declined that edit: multiply");
});

test("the harness asks only about a candidate that passed the tests, and takes back one that is declined", async () => {
  const tree = makeShop();
  const session = ask(tree, "harness", [doubleAs("amount * 3"), doubleAs("amount * 2")]);
  await session.answer("try edits");
  await session.answer("Make this edit", down, down);
  expect(await session.exitCode).toBe(1);
  expect(session.screen().match(/^\+ +return.*/gm)).toEqual(["+  return amount * 2;"]);
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("always is remembered for the tests, for edits and for one command, but is no stand-in for --yes", async () => {
  const tree = makeShop();
  const first = ask(tree, "model", ["run touch made", FIX]);
  for (const question of ["try edits", "run `touch made`", "Make this edit"]) await first.answer(question, down);
  expect(await first.exitCode).toBe(0);
  await keyhole(tree, ["undo"]);

  const second = ask(tree, "model", ["run touch made", "run touch other", FIX]);
  await second.answer("run `touch other`", down, down);
  expect(await second.exitCode).toBe(0);
  expect(second.screen().match(/◇/g)).toHaveLength(1);
  expect(["made", "other"].filter((name) => existsSync(join(tree.root, name)))).toEqual(["made"]);

  expect((await keyhole(tree, ["run", "Fix it", "--route", "fix", "--model", "script/none"])).error).toContain(
    "pass --yes",
  );
});

test("a plan can be changed before it is followed, and Ctrl-C at a question interrupts the run", async () => {
  const tree = makeShop();
  const session = ask(tree, "model", ["plan\n1. Write triple\n2. Test triple", FIX], "Add a triple function");
  await session.answer("Follow this plan", down);
  await session.answer("Step 1", " in prices");
  await session.answer("Step 2");
  await session.answer("Another step");
  await session.answer("Follow this plan");
  await session.answer("try edits");
  await session.shows("Make this edit");
  session.type(KEYS.ctrlC);

  expect(await session.exitCode).toBe(130);
  expect(tree.read("src/prices.js")).toBe(PRICES);
  expect((await promptsOf(tree)).at(-1)).toContain("Write triple in prices");
});
