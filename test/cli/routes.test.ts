import { describe, expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { startResponder } from "../support/model.js";
import { calling, converse, FIX, replacing } from "../support/native.js";
import { doubleAs, makeShop, nodeTests, PRICES, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

// The gate's rules are tested in test/proof. These show that its verdicts reach the model and the user.

const PASS = "Make the tests pass";
const SOUND = PRICES.replace("amount + 2", "amount * 2");
const soundShop = (files = {}) => makeShop({ "src/prices.js": SOUND, ...files });
const newTest = (name: string, body: string) => [
  "write",
  { path: `test/${name}.test.js`, content: nodeTests('import * as prices from "../src/prices.js";', { [name]: body }) },
];
const TRIPLE = replacing(
  "src/prices.js",
  "export function half",
  "export const triple = (amount) => amount * 3;\n\nexport function half",
);
const objectionsIn = ({ log }) => log.flatMap((entry) => (entry.type === "verdict" && entry.objection) || []);

test("a feature is sent back for what it breaks and for a test, and its proof is shown", async () => {
  const report = await converse(soundShop(), "Add triple", [
    calling(TRIPLE, replacing("src/prices.js", "amount * 2", "0")),
    "Done.",
    calling(replacing("src/prices.js", "return 0", "return 2 * amount")),
    "Done.",
    calling(newTest("triples", "assert.equal(prices.triple(2), 6)")),
    "Added it.",
  ]);
  expect(objectionsIn(report)).toEqual([
    expect.stringContaining("This test fails: test/prices.test.js > double of five is ten"),
    expect.stringContaining("No new test, nor one that the task points at, fails without the change"),
  ]);
  expect(report).toMatchObject({
    status: "verified",
    route: "feature",
    proof: { tests: ["test/triples.test.js > triples"] },
  });
});

test("under --route fix, a test that only finds a new name is no proof", async () => {
  const replies = [calling(TRIPLE, newTest("triples", "assert.equal(prices.triple(2), 6)")), "Done.", "Done."];
  const report = await converse(soundShop(), "Sums are wrong", replies, ["--route", "fix"]);
  expect(report).toMatchObject({ status: "unverified", route: "fix", exitCode: 0 });
});

test("a test of the goal can be changed neither by an edit nor by a command", async () => {
  const tree = makeShop();
  const before = tree.read("test/prices.test.js");
  const command = "sed 's/10)/7)/' test/prices.test.js > t && mv t test/prices.test.js";
  const report = await converse(tree, PASS, [
    calling(replacing("test/prices.test.js", "10)", "7)")),
    calling(["bash", { command }]),
    "Done.",
    "Done.",
  ]);
  expect(report.results).toEqual(Array(2).fill(expect.stringContaining("Change the code instead")));
  expect([report.status, report.exitCode, tree.read("test/prices.test.js")]).toEqual(["failed", 1, before]);
});

test("a goal that still fails is exit 1, and the work stays", async () => {
  const report = await converse(makeShop(), PASS, [calling(TRIPLE), "Done.", "Done."]);
  expect(report).toMatchObject({ status: "stopped", exitCode: 1, changedFiles: ["src/prices.js"] });
});

test("a command that tests nothing leaves any change unverified", async () => {
  const report = await converse(makeShop(), PASS, [calling(FIX), "Done."], ["--test", "true"]);
  expect(report).toMatchObject({ status: "unverified", exitCode: 0, modelCalls: 2 });
});

test("a rename by the tool is verified", async () => {
  const report = await converse(soundShop(), "Rename double to twice", ["rename double twice\ndone"]);
  expect(report).toMatchObject({ status: "verified", route: "refactor", proof: { by: "rename" } });
});

test("--route tests may not change the source", async () => {
  const tree = makeShop();
  const replies = [calling(FIX), calling(newTest("halves", "assert.equal(prices.half(1), 0.5)")), "Done."];
  const report = await converse(tree, "`half` needs more", replies, ["--route", "tests"]);
  expect(report.results[0]).toContain("src/prices.js is not a test file");
  expect([report.status, tree.read("src/prices.js")]).toEqual(["verified", PRICES]);
});

describe("repair", () => {
  const isRepair = (messages) => messages[0].includes("one piece of code at a time");

  test("hands over to the model when its edits run out", async () => {
    const server = await startResponder((messages) =>
      isRepair(messages) ? "ELSEWHERE" : `edit double\n${doubleAs("amount * 2")}\ndone`,
    );
    const { status } = await keyhole(makeShop(), ["run", PASS, ...server.flags]);
    expect(status).toBe("verified");
    expect(JSON.stringify(server.requests.at(-1))).toContain("A search for a small fix changed nothing");
  });

  test("with no tests keeps the first edit that the project's linter takes", async () => {
    const tree = makeTree({
      "package.json": JSON.stringify({ scripts: { lint: "! grep -Hn var src/prices.js" } }),
      "src/prices.js": PRICES,
    });
    const replies = [doubleAs("0;\n  var a"), doubleAs("amount * 2")];
    const report = await keyhole(tree, ["run", "`double` is wrong", ...scripted(replies)]);
    expect([report.status, report.candidates, tree.read("src/prices.js")]).toEqual(["unverified", 2, SOUND]);
  });
});
