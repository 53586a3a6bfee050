import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Database } from "../../src/store/database.js";
import { makeTree } from "../support/tree.js";
import { edgeLines, graphOf, indexed } from "./support.js";

const FILES = {
  "lib.py": "def one():\n    pass\n",
  "use.py": "from lib import *\ndef f(): one(); two()\n",
  "other.py": "import lib\ndef g(): lib.one()\n",
};
const indexPath = (tree) => join(tree.root, ".keyhole", "index.db");
const calls = (graph) => edgeLines(graph).filter((line) => line.includes(" calls "));

/** Moves the clock on, so that files no longer count as just written. */
function later() {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
}

test("a file is parsed again only if its content changed, and read again only if its stamp did", async () => {
  const { tree, graph, summary } = await indexed(FILES);
  expect(summary).toMatchObject({ files: 3, symbols: 6, edges: edgeLines(graph).length, parsed: 3 });
  tree.write("lib.py", FILES["lib.py"]);
  later();
  expect(await graph.refresh()).toMatchObject({ parsed: 0 });
  const onProgress = vi.fn();
  await graph.refresh({ onProgress });
  expect(onProgress).not.toHaveBeenCalled();
});

test("an edit that keeps the size and the modification time is seen", async () => {
  const { tree, graph } = await indexed(FILES);
  const file = join(tree.root, "lib.py");
  const { atime, mtime } = statSync(file);
  tree.write("lib.py", "def two():\n    pass\n");
  utimesSync(file, atime, mtime);
  await graph.refresh();
  expect(calls(graph)).toEqual(["use.py::f calls lib.py::two"]);
});

test("an edit to a body resolves one file, and a new name only the files that sought it", async () => {
  const { tree, graph } = await indexed(FILES);
  tree.write("lib.py", "def one():\n    print(1)\n");
  expect(await graph.refresh()).toMatchObject({ parsed: 1, resolved: 1 });
  tree.write("lib.py", "def two(): pass\ndef one(): pass\n");
  expect(await graph.refresh()).toMatchObject({ parsed: 1, resolved: 2 });
  expect(calls(graph)).toEqual([
    "other.py::g calls lib.py::one",
    "use.py::f calls lib.py::two",
    "use.py::f calls lib.py::one",
  ]);
});

test("files that are not worth reading are skipped with the reason, at every refresh", async () => {
  const { graph, summary } = await indexed({
    "-é x.py": "",
    ".env": "KEY=1",
    "big.txt": "line\n".repeat(300_000),
    "bundle.js": "a();".repeat(2000),
    "logo.png": new Uint8Array([1, 0, 2]),
  });
  expect(summary.skipped).toEqual([
    { path: ".env", reason: "may hold secrets" },
    { path: "big.txt", reason: "larger than 1 MB" },
    { path: "bundle.js", reason: "minified" },
    { path: "logo.png", reason: "binary" },
  ]);
  expect((await graph.refresh()).skipped).toEqual(summary.skipped);
  expect(graph.files().map(({ path }) => path)).toEqual(["-é x.py"]);
});

test.skipIf(!process.getuid?.())("an unreadable file is skipped until it can be read", async () => {
  const tree = makeTree(FILES);
  const graph = graphOf(tree);
  chmodSync(join(tree.root, "lib.py"), 0);
  expect((await graph.refresh()).skipped).toEqual([{ path: "lib.py", reason: "unreadable" }]);
  chmodSync(join(tree.root, "lib.py"), 0o644);
  expect(await graph.refresh()).toMatchObject({ parsed: 1, skipped: [] });
});

/** Refreshes in a process of its own, and gives its exit code and signal. */
async function indexInChild(tree, onProgress = "") {
  const built = new URL("../../dist/graph/graph.js", import.meta.url);
  const script = `const { openGraph } = await import("${built}");
    await openGraph({ root: process.argv[1] }).refresh({ onProgress() { ${onProgress} } });`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, tree.root], { stdio: "inherit" });
  return await once(child, "exit");
}

test.each([
  ["not a database", (tree) => tree.write(".keyhole/index.db", "nonsense ".repeat(1000))],
  ["damaged inside", (tree) => tree.write(".keyhole/index.db", readFileSync(indexPath(tree)).fill(7, 4096))],
  ["of another version", (tree) => new Database(indexPath(tree)).exec("PRAGMA user_version = 1")],
])("an index that is %s is rebuilt", async (_, spoil) => {
  const tree = makeTree(FILES);
  await indexInChild(tree);
  spoil(tree);
  expect(await graphOf(tree).refresh()).toMatchObject({ parsed: 3, symbols: 6 });
});

test("an index that is deleted while open is rebuilt", async () => {
  const { tree, graph } = await indexed(FILES);
  tree.remove(".keyhole");
  expect(await graph.refresh()).toMatchObject({ parsed: 3 });
  expect(await graphOf(tree).refresh()).toMatchObject({ parsed: 0 });
});

test("a refresh that is killed or aborted leaves the index as it was", async () => {
  const { tree, graph } = await indexed(FILES);
  const before = edgeLines(graph);
  tree.write("lib.py", "def two(): pass\n");
  expect(await indexInChild(tree, 'process.kill(process.pid, "SIGKILL")')).toEqual([null, "SIGKILL"]);
  const controller = new AbortController();
  await expect(graph.refresh({ signal: controller.signal, onProgress: () => controller.abort() })).rejects.toThrow();
  expect(edgeLines(graph)).toEqual(before);
  await graph.refresh();
  expect(calls(graph)).toEqual(["use.py::f calls lib.py::two"]);
});

test("a reader sees the old graph during a write, and a second writer waits its turn", async () => {
  const { tree, graph } = await indexed(FILES);
  const second = graphOf(tree);
  tree.write("lib.py", "def two(): pass\n");
  let seen: unknown;
  const onProgress = () => {
    seen = second.symbolsIn("lib.py")[1].name;
  };
  const summaries = await Promise.all([graph.refresh({ onProgress }), second.refresh()]);
  expect([seen, ...summaries.map(({ parsed }) => parsed)]).toEqual(["one", 1, 0]);
});

test("a large tree is parsed in workers, with progress", async () => {
  const padding = `# ${"padding ".repeat(10)}\n`.repeat(600);
  const modules = Array.from({ length: 100 }, (_, n) => [`m${n}.py`, `${padding}from lib import one\none()\n`]);
  const graph = graphOf(makeTree({ ...FILES, ...Object.fromEntries(modules) }));
  const onProgress = vi.fn();
  await graph.refresh({ onProgress });
  expect(onProgress.mock.calls.length).toBeGreaterThan(1);
  expect(onProgress).toHaveBeenCalledWith(103, 103, "Indexing");
  expect(onProgress).toHaveBeenLastCalledWith(103, 103, "Linking");
  expect(calls(graph)).toHaveLength(102);
  expect(graph.termBlocks()).toHaveLength(103);
});
