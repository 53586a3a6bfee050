import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../src/store/database.js";
import { TreeWatcher } from "../../src/workspace/watch.js";
import { keyhole } from "../support/cli.js";
import { startResponder } from "../support/model.js";
import { doubleAs, makeShop } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { edgeLines, graphOf, indexed } from "./support.js";

/** Enough to make a first refresh a long one. */
const LARGE = {
  ...Object.fromEntries(Array.from({ length: 8 }, (_, at) => [`docs/${at}.txt`, "filler text\n".repeat(30_000)])),
  "a.py": "from z import last\ndef first(): last()\n",
  "z.py": "def last(): pass\n",
};
const calls = (graph) => edgeLines(graph).filter((line) => line.includes(" calls "));

test("a long refresh stores symbols and words before edges", async () => {
  const graph = graphOf(makeTree(LARGE));
  let early: unknown;
  await graph.refresh({
    onWords() {
      early = [graph.symbolsNamed("last").length, graph.termBlocks().length, calls(graph)];
    },
  });
  expect(early).toEqual([1, 10, []]);
  expect(calls(graph)).toEqual(["a.py::first calls z.py::last"]);
});

test.each(["onProgress", "onWords"])("one that is aborted at %s is finished by the next", async (moment) => {
  const graph = graphOf(makeTree(LARGE));
  const controller = new AbortController();
  await expect(graph.refresh({ signal: controller.signal, [moment]: () => controller.abort() })).rejects.toThrow();
  expect((await graph.refresh()).parsed).toBeLessThan(10);
  expect(calls(graph)).toEqual(["a.py::first calls z.py::last"]);
});

/** A run that finds another process building the index, until the model's last reply. */
async function runWithoutIndex(task: string, replies: string[]) {
  const tree = makeShop();
  graphOf(tree).files();
  const builder = new Database(join(tree.root, ".keyhole", "index.db"));
  builder.exec("BEGIN IMMEDIATE");
  const last = replies.length;
  let asked = 0;
  const server = await startResponder(() => {
    if (asked === last) builder.exec("ROLLBACK");
    return replies[asked++] ?? "done";
  });
  const report = await keyhole(tree, ["run", task, ...server.flags, "--lead", "model"]);
  builder.close();
  const shown = server.requests.filter(({ body }) => body?.stream).map(({ body }) => body.messages.at(-1).content);
  return { ...report, shown };
}

test("a model reads, greps, edits and runs commands while the index is not to be had", async () => {
  const { shown, status } = await runWithoutIndex("Make @src/prices.js::double multiply", [
    "open src/prices.js::half\nopen src\ngrep amount . 2\nrun echo shell works",
    `edit src/prices.js::double\n${doubleAs("amount * 2")}`,
  ]);
  expect(shown[0]).toContain("amount + 2");
  expect(shown[1]).toMatch(/amount \/ 2[\s\S]*prices\.js[\s\S]*shell works/);
  expect(shown[2]).toContain("amount * 2");
  expect(status).toBe("verified");
});

test("a test that the task names is its goal, though there was no index to tell at the start", async () => {
  const { status, reason } = await runWithoutIndex("See double of five is ten", [
    `edit src/prices.js::double\n${doubleAs("2 + amount")}`,
  ]);
  expect([status, reason]).toEqual(["stopped", expect.stringContaining("double of five is ten")]);
});

test.runIf(process.platform === "linux")("a watcher names what changed, and misses no new file", async () => {
  const { tree, graph } = await indexed({ "a.py": "def one(): pass\n", "lib/b.py": "", ".gitignore": "hidden.py\n" });
  tree.write("hidden.py", "def hidden(): pass\n");
  mkdirSync(join(tree.root, "empty", "deep"), { recursive: true });
  const watcher = new TreeWatcher(tree);
  onTestFinished(() => watcher.close());
  const settle = async () => [await graph.refresh({ watcher }), await graph.refresh({ watcher })];
  const suspected = async () => {
    const { files, mayHaveChanged } = await watcher.look();
    return files.filter(mayHaveChanged);
  };
  await settle();
  expect(await suspected()).toEqual([]);
  tree.write("lib/b.py", "\n");
  expect(await suspected()).toEqual(["lib/b.py"]);

  const steps = {
    two: () => tree.write("a.py", "def two(): pass\n"),
    deep: () => tree.write("empty/deep/c.py", "def deep(): pass\n"),
    hidden: () => tree.write(".gitignore", ""),
    replaced() {
      renameSync(join(tree.root, "lib"), join(tree.root, "old"));
      tree.write("lib/b.py", "def replaced(): pass\n");
    },
    again: () => tree.write("lib/b.py", "def again(): pass\n"),
  };
  for (const [name, step] of Object.entries(steps)) {
    step();
    await graph.refresh({ watcher });
    expect(graph.symbolsNamed(name), name).toHaveLength(1);
    await settle();
  }
  tree.remove("old");
  await graph.refresh({ watcher });
  expect(graph.symbolsIn("old/b.py")).toEqual([]);
});
