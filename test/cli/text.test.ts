import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { keyhole } from "../support/cli.js";
import { commitAll } from "../support/git.js";
import { lead } from "../support/model.js";
import { doubleAs, makeShop, nodeTests, scripted } from "../support/shop.js";

const ODD = `-x '); DROP TABLE runs; -- "a" NEAR(b c) OR ^d* col:e 100% _ ?1 :name \\ $(touch ran) \`touch ran\`; touch ran`;
const FILE = `-rf '$(touch ran)' "%_;`;

const hasRun = (tree) => readdirSync(tree.root, { recursive: true }).some((path) => /(^|\/)ran$/.test(path));

test("a task, a file's name and a test's name stay text from the first test run to undo", async () => {
  const tree = makeShop({
    ".gitignore": "ran\n",
    [`${FILE}.js`]: "export const odd = 1;\n",
    // Node 24's own runner takes a leading dash for a flag, so the test is in a folder.
    [`test/${FILE}.test.js`]: nodeTests('import { double } from "../src/prices.js";', {
      [ODD]: "assert.equal(double(1), 2)",
    }),
  });
  const task = `Fix double ${ODD}${" and so on".repeat(900)} before\0after`;
  const input = { input: task };
  const report = await keyhole(tree, ["run", "--task-file", "-", ...scripted([doubleAs("amount * 2")])], input);
  expect(report).toMatchObject({ status: "verified", stillFailing: [] });
  expect((await keyhole(tree, ["runs"])).runs).toMatchObject([{ task: task.replace("\0", "\uFFFD") }]);
  for (const command of [["search"], ["context", "--budget", "500"], ["map"]]) {
    expect(JSON.stringify(await keyhole(tree, [...command, "--task-file", "-"], input))).toContain("double");
  }
  for (const id of ["%", "_", "' OR 1 --"]) expect((await keyhole(tree, ["diff", id])).error).toContain("has no run");
  expect(await keyhole(tree, ["undo"])).toMatchObject({ restored: ["src/prices.js"] });
  expect(hasRun(tree)).toBe(false);
});

test("a model's words stay text in every action, and come back whole from memory", async () => {
  const tree = commitAll(
    makeShop({ [`${FILE}.js`]: `export function a_b() {}\n// ${ODD}\nexport function axb() {}\n` }),
  );
  const { prompts } = await lead(tree, "What is odd here?", [
    `note ${ODD} before\0after`,
    ["search", "recall", "open", "callers", "skill"].map((verb) => `${verb} ${ODD}\0`).join("\n"),
    "grep $(touch ran) `touch\nhistory a_b\nopen a%b",
  ]);
  expect(prompts[3]).toMatch(/\.js\n2: .*DROP TABLE.*Start.*No symbol or file is named a%b/s);

  await keyhole(tree, ["memory", "add", ODD.slice(3), "--symbol", "a_b"]);
  const { entries } = await keyhole(tree, ["memory", "search", ODD.slice(3)]);
  expect(entries).toContainEqual(expect.objectContaining({ text: ODD.slice(3), symbols: [`${FILE}.js::a_b`] }));
  expect(entries.map(({ text }) => text)).toContain(`${ODD} before\uFFFDafter`);
  expect((await keyhole(tree, ["graph", "outline", `./${FILE}.js`])).results).toHaveLength(2);
  expect(hasRun(tree)).toBe(false);
});
