import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { lead } from "../support/model.js";
import { doubleAs, makeShop, PRICES, scripted } from "../support/shop.js";

const ANSWER = "done See src/prices.js::half";

test("a later run starts with an earlier one's finding, which ranks its symbol and goes stale with it", async () => {
  const tree = makeShop({ "src/refunds.js": "export function refundPolicy() {\n  return 1;\n}\n" });
  const QUESTION = "Where is the refund worked out?";
  const rankOfHalf = async () =>
    (await keyhole(tree, ["search", QUESTION])).results.findIndex(({ name }) => name === "half");
  expect([0, 1]).not.toContain(await rankOfHalf());

  const first = await lead(tree, "What does half do?", ["note a refund is worked out by src/prices.js::half", ANSWER]);
  expect(first.prompts[0]).not.toContain("worked out by");
  expect([0, 1]).toContain(await rankOfHalf());
  const second = await lead(tree, QUESTION, [], ["--max-steps", "1"]);
  expect(second.prompts[0]).toMatch(/- note: a refund is worked out by src\/prices.js::half$/m);

  tree.write("src/prices.js", PRICES.replace("/ 2", "* 0.5"));
  const third = await lead(tree, QUESTION, ["recall refund", ANSWER]);
  for (const prompt of third.prompts) expect(prompt).toContain("worked out by src/prices.js::half [stale");
});

test("a learned link shows, marked, after index.db is deleted", async () => {
  const tree = makeShop({ "src/bus.js": "export function dispatch(name) {\n  return globalThis[name]();\n}\n" });
  const before = await lead(tree, "Who calls half?", ["callers half", "link dispatch half through its name", ANSWER]);
  expect(before.prompts[1]).not.toContain("dispatch");

  tree.remove(".keyhole/index.db");
  const after = await lead(tree, "Who calls half?", ["callers half", ANSWER]);
  expect(after.prompts[1]).toContain("src/bus.js::dispatch (learned)");
  expect((await keyhole(tree, ["graph", "callees", "dispatch"])).results).toMatchObject([
    { name: "half", edge: "learned" },
  ]);
});

test("a fix that worked and an attempt that did not are remembered on their symbol", async () => {
  const tree = makeShop();
  await keyhole(tree, ["run", "Make the tests pass", ...scripted([doubleAs("amount - 2")])]);
  await keyhole(tree, [
    "run",
    "Make the tests pass",
    ...scripted([{ when: "this did not work", reply: doubleAs("amount * 2") }]),
  ]);
  expect((await keyhole(tree, ["memory", "list"])).entries).toMatchObject([
    { kind: "fix", text: expect.stringContaining("amount * 2"), symbols: ["src/prices.js::double"], stale: false },
    { kind: "error", text: expect.stringContaining("amount - 2"), stale: true },
  ]);
});

test("entries can be added, found by words or meaning, and forgotten", async () => {
  const tree = makeShop();
  const memory = (...words) => keyhole(tree, ["memory", ...words]);
  const ids = async (...words) => (await memory(...words)).entries.map(({ id }) => id);
  await memory("add", "Amounts are in cents", "--kind", "decision", "--symbol", "half");
  await memory("add", "Deleting a folder");
  await memory("add", "Sockets time out'; DROP TABLE entries; --");

  expect(await ids("search", "cents")).toEqual([1]);
  expect(await ids("search", "remove directory")).toEqual([2]);
  expect(await memory("forget", "2", "9")).toMatchObject({ exitCode: 2 });
  expect(await memory("add", "x", "--kind", "link")).toMatchObject({ exitCode: 2 });
  tree.write("src/prices.js", "");
  expect(await memory("forget", "--stale")).toMatchObject({ forgotten: [1] });
  await memory("forget", "2");
  expect(await ids("list")).toEqual([3]);
});
