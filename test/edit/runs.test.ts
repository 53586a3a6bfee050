import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keyhole, start } from "../support/cli.js";
import { lead } from "../support/model.js";
import { doubleAs, eventsOf, makeShop, PRICES, scripted } from "../support/shop.js";
import { block } from "./support.js";

const TASK = "Make the tests pass";
const TEST = "test/prices.test.js";

test("a reply that reached its length limit is not applied, however whole it looks", async () => {
  const tree = makeShop();
  const cut = { reply: `edit double\n${doubleAs("amount * 2")}`, finish: "length" };
  const { prompts } = await lead(tree, TASK, [cut, "open half"], ["--max-steps", "2"]);
  expect(prompts[1]).toMatch(/cut off.*smaller edit/);
  const { runId } = await keyhole(tree, ["run", TASK, ...scripted([cut]), "--max-steps", "2"]);
  expect(eventsOf(tree, runId, "prompt")[1].messages.at(-1).content).toContain("cut off");
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("a bug fix may not change a test or the runner's settings to get a pass", async () => {
  const tree = makeShop();
  const before = tree.read(TEST);
  const replies = [
    `edit ${TEST}\n${block("10)", "7)")}`,
    `edit package.json\n${block("node --test", "true")}\ndone`,
    "done",
  ];
  const { prompts, exitCode } = await lead(tree, TASK, replies);
  expect(prompts[1]).toContain("Change the code instead");
  expect([tree.read(TEST), exitCode]).toEqual([before, 1]);
});

test("a moved script stays executable, in the tree and in the diff", async () => {
  const tree = makeShop({ "src/prices.js": PRICES.replace("+ 2", "* 2"), "go.sh": "#!/bin/sh\necho hello\n" });
  chmodSync(join(tree.root, "go.sh"), 0o755);
  await lead(tree, "Move go.sh to bin", ["rename go.sh bin/go.sh", "done Moved"]);
  expect(statSync(join(tree.root, "bin/go.sh")).mode & 0o777).toBe(0o755);
  expect((await start(tree, ["diff"])).stdout).toMatch(/new file mode 100755[\s\S]*deleted file mode 100755/);
});
