import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { withMemory } from "../../src/memory/memory.js";
import { setRunStatus } from "../../src/memory/runs.js";
import { keyhole, start } from "../support/cli.js";
import { lead } from "../support/model.js";
import { calling, nativeScript, replacing } from "../support/native.js";
import { doubleAs, eventsOf, makeShop, nodeTests, PRICES, scripted } from "../support/shop.js";
import { makeTree } from "../support/tree.js";

const TASK = "Make the tests pass";

/** The tests signal through files outside the tree. */
const RESUME = ["resume", "--yes", "--no-sandbox"];

/** Starts a run, and returns once its right edit is in the tree and under test. The test hangs until released. */
async function runUntilTrial() {
  const signals = makeTree({ hold: "" });
  const [hold, reached] = ["hold", "reached"].map((name) => JSON.stringify(join(signals.root, name)));
  const tree = makeShop({
    "test/prices.test.js": nodeTests('import fs from "node:fs";\nimport { double } from "../src/prices.js";', {
      doubles: `assert.equal(double(5), 10);\n  fs.writeFileSync(${reached}, "");\n  while (fs.existsSync(${hold}))`,
    }),
  });
  const process = start(tree, ["run", TASK, "--json", "--no-sandbox", ...scripted([doubleAs("amount * 2")])]);
  await vi.waitUntil(() => existsSync(join(signals.root, "reached")), { timeout: 60_000 });
  return { tree, process, release: () => signals.remove("hold") };
}

test("Ctrl-C takes the untested edit back and reports, and resume goes on without asking the model again", async () => {
  const { tree, process, release } = await runUntilTrial();
  process.kill("SIGINT");
  const { exitCode, stdout } = await process;
  expect(exitCode).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({ status: "interrupted", changedFiles: [], modelCalls: 1 });
  expect(tree.read("src/prices.js")).toBe(PRICES);

  release();
  expect(await keyhole(tree, RESUME)).toMatchObject({ exitCode: 0, status: "verified", modelCalls: 1 });
});

test("resume finishes after kill -9, and undo restores the file", async () => {
  const { tree, process, release } = await runUntilTrial();
  process.kill("SIGKILL");
  await process;
  release();

  expect(await keyhole(tree, RESUME)).toMatchObject({
    status: "verified",
    changedFiles: ["src/prices.js"],
  });
  await keyhole(tree, ["undo"]);
  expect(tree.read("src/prices.js")).toBe(PRICES);
});

test("a second run on the tree gets a clear message, while readers go on", async () => {
  const { tree, process, release } = await runUntilTrial();
  expect(await keyhole(tree, ["run", TASK, ...scripted([])])).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining("Another Keyhole"),
  });
  expect((await keyhole(tree, ["search", "double"])).results[0].name).toBe("double");
  expect((await keyhole(tree, ["runs"])).runs).toMatchObject([{ status: "running" }]);
  release();
  expect((await process).exitCode).toBe(0);
});

test("losing the model exits 3, and resume takes another model and a message", async () => {
  const tree = makeShop();
  const silent = makeTree({ "replies.json": JSON.stringify([{ when: "never asked", reply: "" }]) });
  const lost = await keyhole(tree, ["run", TASK, "--yes", "--model", `script/${join(silent.root, "replies.json")}`]);
  expect(lost).toMatchObject({ exitCode: 3, status: "interrupted" });

  const resumed = await keyhole(tree, [
    "resume",
    "--message",
    "Try multiplying.",
    ...scripted([doubleAs("amount * 2")]),
  ]);
  expect(resumed).toMatchObject({ runId: lost.runId, status: "verified" });
  expect(eventsOf(tree, lost.runId, "prompt").at(-1).messages[1].content).toContain(`${TASK}\n\nTry multiplying.`);
});

test("a run gets no credit for a bug that the user fixed while it was paused", async () => {
  const { tree, process, release } = await runUntilTrial();
  process.kill("SIGINT");
  await process;
  release();
  tree.write("src/prices.js", PRICES.replace("amount + 2", "amount + amount"));
  expect(await keyhole(tree, RESUME)).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining("passes now"),
  });
});

test("nor does a model that goes on with a harmless edit", async () => {
  const tree = makeShop();
  await lead(tree, TASK, ["open double"], ["--max-steps", "1"]);
  tree.write("src/prices.js", PRICES.replace("amount + 2", "amount + amount"));
  const model = nativeScript([calling(replacing("src/prices.js", "amount / 2", "amount * 0.5")), "Done.", "Done."]);
  expect(await keyhole(tree, ["resume", "--yes", "--model", model])).toMatchObject({ status: "unverified" });
});

test("a run that ended on an objection goes on from that objection, and not from the model's own last words", async () => {
  const tree = makeShop();
  const failed = await lead(tree, "Add triple", ["done Done.", "done Really."], ["--route", "feature"]);
  expect(failed.status).toBe("failed");
  await keyhole(tree, ["resume", "--yes"]);
  expect(eventsOf(tree, failed.runId, "prompt")[2].messages.slice(-2)).toEqual([
    { role: "assistant", content: "done Really." },
    { role: "user", content: failed.reason },
  ]);
});

test("a run that was killed between its verdict and its report ends without asking the model again", async () => {
  const tree = makeShop();
  const { runId } = await lead(tree, "What is this?", ["done A shop."]);
  await withMemory(tree, console.warn, (memory) => setRunStatus(memory, runId, "running"));
  expect(await keyhole(tree, ["resume"])).toMatchObject({ status: "answered", answer: "A shop.", modelCalls: 1 });
});
