import { describe, expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { fence, lead, startResponder } from "../support/model.js";
import { doubleAs, makeShop, nodeTests, PRICES } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const SOUND = PRICES.replace("amount + 2", "amount * 2");
const CART = 'import { double } from "./prices.js";\n\nexport function total(amount) {\n  return double(amount);\n}\n';
const soundShop = (files = {}) => makeShop({ "src/prices.js": SOUND, ...files });
const newTest = (name: string, body: string) =>
  `create test/${name}.test.js\n${fence(nodeTests('import * as prices from "../src/prices.js";', { [name]: body }))}`;
const TRIPLE = `edit src/prices.js\n${fence("export function triple(amount) {\n  return amount * 3;\n}")}`;

describe("a bug with no failing test", () => {
  const TASK = "`half` rounds nothing: half(5) should be 2";
  const FIX = `edit half\n${fence("export function half(amount) {\n  return Math.floor(amount / 2);\n}")}`;

  test("is verified by a new test that fails on the old code", async () => {
    const tree = soundShop();
    const { status, prompts } = await lead(tree, TASK, [
      `${newTest("rounds", "assert.equal(prices.half(5), 2)")}\ntest`,
      `${FIX}\ndone`,
    ]);
    expect(prompts[1]).toContain("This test fails: test/rounds.test.js > rounds");
    expect(status).toBe("verified");
    expect(tree.read("src/prices.js")).toContain("Math.floor");
  });

  test("is not verified by a test that passes either way", async () => {
    const { status, prompts } = await lead(soundShop(), TASK, [
      `${FIX}\n${newTest("idle", "assert.equal(prices.half(4), 2)")}\ndone`,
      "done",
    ]);
    expect(prompts[1]).toContain("No test fails without your fix");
    expect(status).toBe("unverified");
  });

  test("may not be proved by changing a test", async () => {
    const cheat =
      "edit test/prices.test.js\n<<<<<<< SEARCH\n  assert.equal(half(6), 3);\n=======\n  assert.equal(half(5), 2);\n>>>>>>> REPLACE";
    const tree = soundShop();
    const { status, prompts } = await lead(tree, TASK, [`${FIX}\n${cheat}\ndone`, "done", "done", "done"]);
    expect(prompts[1]).toContain("You changed test/prices.test.js::half of six is three");
    expect(status).toBe("failed");
    expect(tree.read("src/prices.js")).toBe(SOUND);
  });
});

describe("a feature", () => {
  test("needs a new test, and the old ones whole", async () => {
    const { prompts, ...report } = await lead(soundShop(), "Add triple", [
      `${TRIPLE}\nedit double\n${doubleAs("0")}\ndone`,
      `edit double\n${doubleAs("2 * amount")}\ndone`,
      `${newTest("triples", "assert.equal(prices.triple(2), 6)")}\ndone Added it`,
    ]);
    expect(prompts[1]).toContain("This test fails: test/prices.test.js > double of five is ten");
    expect(prompts[2]).toContain("No new test covers this");
    expect(report).toMatchObject({ status: "verified", route: "feature", answer: "Added it" });
  });

  test("can start from an empty folder", async () => {
    const files = [
      `create package.json\n${fence('{ "type": "module", "scripts": { "test": "node --test" } }', "json")}`,
      `create src/prices.js\n${fence(SOUND)}`,
    ];
    const report = await lead(makeTree(), "Create a module of prices", [
      `${files.join("\n")}\n${newTest("doubles", "assert.equal(prices.double(3), 6)")}\ndone`,
    ]);
    expect(report).toMatchObject({
      status: "verified",
      changedFiles: ["package.json", "src/prices.js", "test/doubles.test.js"],
    });
  });

  test("with no tests is checked by the project's linter, and ends unverified", async () => {
    const tree = makeTree({
      "package.json": JSON.stringify({ scripts: { lint: "! grep -n var src/prices.js" } }),
      "src/prices.js": SOUND,
    });
    const { status, prompts } = await lead(tree, "Add triple", [
      `${TRIPLE.replace("  return", "  var a;\n  return")}\ndone`,
      `${TRIPLE}\ndone`,
    ]);
    expect(prompts[1]).toMatch(/lint` now fails:[\s\S]*var a/);
    expect(status).toBe("unverified");
  });
});

describe("a refactoring", () => {
  test("renames a symbol with its uses, and moves a file with a todo for its importers", async () => {
    const tree = soundShop({
      "src/cart.js": CART,
      "src/shop.js": 'import { total } from "./cart.js";\nexport const ONE = total(1);\n',
    });
    const { status, prompts } = await lead(tree, "Rename things", [
      "rename double twice\nrename src/cart.js src/basket.js\ndone",
      'edit src/shop.js\n<<<<<<< SEARCH\nimport { total } from "./cart.js";\n=======\nimport { total } from "./basket.js";\n>>>>>>> REPLACE\ndone',
    ]);
    expect(prompts[1]).toMatch(/Now do only step 1.*Update src\/shop.js.*has moved or gone/);
    expect(status).toBe("verified");
    expect(tree.read("src/basket.js")).toBe(CART.replaceAll("double", "twice"));
  });

  test("that leaves a reference dangling is not verified, though the tests pass", async () => {
    const tree = soundShop({
      "src/cart.js": CART,
      "src/shop.js": 'import * as cart from "./cart.js";\nexport function one() {\n  return cart.total(1);\n}\n',
    });
    const { status, prompts } = await lead(tree, "Simplify the cart", ["delete total\ndone", "done", "done"]);
    expect(prompts[2]).toContain("refer to code that is gone: total in src/shop.js::one");
    expect(status).toBe("unverified");
  });
});

test("new tests have to execute their subject", async () => {
  const replies = [
    `${newTest("halves", "assert.ok(prices.half)")}\ndone`,
    `${newTest("halves", "assert.equal(prices.half(1), 0.5)")}\ndone`,
  ];
  const { status, route, prompts } = await lead(soundShop(), "Write tests for `half`", replies);
  expect(prompts[1]).toContain("The new tests never run src/prices.js::half");
  expect([route, status]).toEqual(["tests", "verified"]);
});

test("writing tests may not change the source", async () => {
  const tree = soundShop();
  const { prompts } = await lead(
    tree,
    "Write tests for `double`",
    [`edit double\n${doubleAs("0")}`, "open double", "done"],
    ["--max-steps", "4"],
  );
  expect(prompts[1]).toContain("src/prices.js is not a test file");
  expect(prompts[3]).toContain("Go on like this:\nedit test/prices.test.js");
  expect(tree.read("src/prices.js")).toBe(SOUND);
});

test("an explanation may cite only places that exist, and change nothing", async () => {
  const tree = makeShop();
  const replies = [
    `edit double\n${doubleAs("0")}`,
    "done In src/prices.js::triple and src/prices.js:90",
    "done In src/prices.js:2",
  ];
  const { status, prompts } = await lead(tree, "The sums", replies, ["--route", "explain"]);
  expect(prompts[2]).toContain("There is no src/prices.js::triple, src/prices.js:90");
  expect(status).toBe("answered");
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

describe("the lead", () => {
  const FIX = doubleAs("amount * 2");
  const isHarness = (messages) => messages[0].includes("one piece of code at a time");

  test("goes to the model when single-symbol edits run out", async () => {
    const server = await startResponder((messages) => (isHarness(messages) ? "ELSEWHERE" : `edit double\n${FIX}`));
    const { status, stderr } = await keyhole(makeShop(), ["run", "Make the tests pass", ...server.flags]);
    expect(stderr).toContain("the model leads now");
    expect(status).toBe("verified");
  });

  test("goes to the harness after repeated unusable replies", async () => {
    const server = await startResponder((messages) => (isHarness(messages) ? doubleAs("2 * amount") : "Let me think."));
    const report = await keyhole(soundShop(), ["run", "`double` is written the wrong way round", ...server.flags]);
    expect(report).toMatchObject({ status: "unverified", stderr: expect.stringContaining("the harness leads now") });
  });

  test("stops a model that repeats itself, after a reset", async () => {
    const report = await lead(soundShop(), "Add triple", Array(20).fill("open double"));
    expect(report).toMatchObject({ status: "failed", modelCalls: 7, resets: 1, telemetry: { usefulActions: 1 } });
  });
});
