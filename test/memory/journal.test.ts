import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import {
  beginChange,
  bestAttempt,
  keepChange,
  keptChanges,
  recoverChanges,
  revertChange,
  undoChanges,
} from "../../src/memory/journal.js";
import { openMemory } from "../../src/memory/memory.js";
import { createRun } from "../../src/memory/runs.js";
import { readBytes, stagingFile } from "../../src/workspace/files.js";
import { makeTree } from "../support/tree.js";

function setUp(files = {}) {
  const tree = makeTree(files);
  const memory = openMemory(tree);
  onTestFinished(() => memory.db.close());
  const run = createRun(memory, "run", "task").id;
  const changesTo = (wanted) =>
    Object.entries(wanted).map(([path, after]) => ({
      path,
      before: readBytes(tree, path),
      after: after === null ? undefined : Buffer.from(after),
    }));
  const begin = (wanted) => beginChange(memory, run, changesTo(wanted));
  const keep = (wanted) => keepChange(memory, begin(wanted));
  const listing = () =>
    readdirSync(tree.root, { recursive: true })
      .filter((path) => !path.startsWith(".keyhole"))
      .sort();
  return { tree, memory, run, changesTo, begin, keep, listing };
}

const texts = (changes) => changes.map(({ path, before, after }) => [path, before?.toString(), after?.toString()]);
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join("");

describe("a change on trial", () => {
  it("is reverted with its modes, new files and new folders", () => {
    const { tree, memory, begin, listing } = setUp({ "run.sh": "old", "gone.sh": "bye", "src/empty.py": "" });
    for (const name of ["run.sh", "gone.sh"]) chmodSync(join(tree.root, name), 0o751);
    const modeOf = (name) => statSync(join(tree.root, name)).mode & 0o777;
    const before = listing();

    const id = begin({ "run.sh": "new", "gone.sh": null, "src/empty.py": "x", "a/b/c.py": "", "a/d/e.py": "e" });
    expect([tree.read("run.sh"), modeOf("run.sh"), tree.read("a/b/c.py")]).toEqual(["new", 0o751, ""]);
    revertChange(memory, id);

    expect(listing()).toEqual(before);
    expect(["run.sh", "gone.sh", "src/empty.py"].map(tree.read)).toEqual(["old", "bye", ""]);
    expect(["run.sh", "gone.sh"].map(modeOf)).toEqual([0o751, 0o751]);
  });

  it("writes nothing if any file is no longer what was read", () => {
    const { tree, memory, run, changesTo } = setUp({ "a.py": "a", "b.py": "b" });
    const changes = changesTo({ "a.py": "A", "b.py": "B" });
    tree.write("b.py", "the user's");
    expect(() => beginChange(memory, run, changes)).toThrow(/b\.py changed after it was read/);
    expect(["a.py", "b.py"].map(tree.read)).toEqual(["a", "the user's"]);
  });

  it("takes back the files already written when a later write fails", () => {
    const { tree, memory, begin } = setUp({ "a.py": "a", "b.py": "b" });
    mkdirSync(stagingFile(tree, "b.py"));
    expect(() => begin({ "a.py": "A", "b.py": "B" })).toThrow(/b\.py could not be written/);
    expect(["a.py", "b.py"].map(tree.read)).toEqual(["a", "b"]);
    expect(memory.db.all("SELECT id FROM changes")).toEqual([]);
  });

  it("leaves nothing in the database once reverted, but for the latest best attempt", () => {
    const { memory, run, begin } = setUp({ "a.py": "a" });
    for (const text of ["1", "2", "3", "4"]) revertChange(memory, begin({ "a.py": text }), { best: text < "4" });
    expect(texts(bestAttempt(memory, run))).toEqual([["a.py", "a", "3"]]);
    expect(memory.db.all("SELECT path FROM change_files")).toHaveLength(1);
    expect(keptChanges(memory, run)).toEqual([]);
  });

  it("stays on trial if the transaction that keeps it fails", () => {
    const { tree, memory, begin } = setUp({ "a.py": "a" });
    const id = begin({ "a.py": "A" });
    const commit = () =>
      memory.db.transaction(() => {
        keepChange(memory, id);
        throw new Error("disk full");
      });
    expect(commit).toThrow("disk full");
    recoverChanges(memory);
    expect(tree.read("a.py")).toBe("a");
  });
});

describe("recovery", () => {
  it("takes back a half-written change and its staging file, and keeps what was kept", () => {
    const { tree, memory, begin, keep, listing } = setUp({ "a.py": "a", "b.py": "b", "c.py": "c" });
    keep({ "c.py": "C" });
    begin({ "a.py": "A", "b.py": "B" });
    tree.write("b.py", "b");
    tree.write(".b.py.keyhole-tmp", "half");

    expect(recoverChanges(memory)).toEqual({ left: [] });
    expect(listing().map(tree.read)).toEqual(["a", "b", "C"]);
  });

  it("leaves and names a file that the user has since changed, and holds on to its old bytes", () => {
    const { tree, memory, begin } = setUp({ "a.py": "a", "b.py": "b" });
    begin({ "a.py": "A", "b.py": "B" });
    tree.write("b.py", "the user's");

    expect(recoverChanges(memory)).toEqual({ left: ["b.py"] });
    expect(["a.py", "b.py"].map(tree.read)).toEqual(["a", "the user's"]);
    expect(recoverChanges(memory)).toEqual({ left: [] });
    expect(memory.db.all("SELECT path FROM change_files WHERE old_bytes = x'62'")).toHaveLength(1);
  });
});

describe("undo", () => {
  it("restores uncommitted work and shows the net change until then", () => {
    const { tree, memory, run, keep, listing } = setUp({ "a.py": "uncommitted", "same.py": "s" });
    keep({ "a.py": "1", "same.py": "t", "new/b.py": "b" });
    keep({ "a.py": "2", "same.py": "s", "new/c.py": "c" });
    expect(texts(keptChanges(memory, run))).toEqual([
      ["a.py", "uncommitted", "2"],
      ["new/b.py", undefined, "b"],
      ["new/c.py", undefined, "c"],
    ]);

    expect(undoChanges(memory, run)).toEqual({ restored: ["a.py", "new/b.py", "new/c.py"], left: [] });
    expect(listing().map(tree.read)).toEqual(["uncommitted", "s"]);
    expect(keptChanges(memory, run)).toEqual([]);
    expect(undoChanges(memory, run)).toEqual({ restored: [], left: [] });
  });

  it("leaves and names a file that the user has since changed, and can try it again", () => {
    const { tree, memory, run, keep } = setUp({ "a.py": "a", "b.py": "b" });
    keep({ "a.py": "A", "b.py": "B" });
    tree.write("b.py", "the user's");
    expect(undoChanges(memory, run)).toEqual({ restored: ["a.py"], left: ["b.py"] });
    expect(tree.read("b.py")).toBe("the user's");

    tree.write("b.py", "B");
    expect(undoChanges(memory, run)).toEqual({ restored: ["b.py"], left: [] });
  });

  it("keeps what the user did between two of the run's changes", () => {
    const { tree, memory, run, keep } = setUp({ "a.py": numbered(30) });
    keep({ "a.py": tree.read("a.py").replace("line 2\n", "first\n") });
    tree.write("a.py", tree.read("a.py").replace("line 15", "the user's"));
    keep({ "a.py": tree.read("a.py").replace("line 28", "second") });

    expect(keptChanges(memory, run)[0].before.toString()).toContain("the user's");
    expect(undoChanges(memory, run)).toEqual({ restored: ["a.py"], left: [] });
    expect(tree.read("a.py")).toBe(numbered(30).replace("line 15", "the user's"));
  });

  it("goes back only to the user's version when they rewrote an earlier change", () => {
    const { tree, memory, run, keep } = setUp({ "a.py": "a\n" });
    keep({ "a.py": "first\n" });
    tree.write("a.py", "the user's\n");
    keep({ "a.py": "second\n" });
    expect(undoChanges(memory, run)).toEqual({ restored: [], left: ["a.py"] });
    expect(tree.read("a.py")).toBe("the user's\n");
  });

  it("spares a new folder that the user has put a file in", () => {
    const { tree, memory, run, keep, listing } = setUp();
    keep({ "new/a.py": "a" });
    tree.write("new/mine.py", "mine");
    undoChanges(memory, run);
    expect(listing()).toEqual(["new", join("new", "mine.py")]);
  });

  it("does not follow a link that has taken a folder's place", () => {
    const { tree, memory, run, keep } = setUp({ "src/a.py": "a" });
    const elsewhere = makeTree({ "a.py": "A" });
    keep({ "src/a.py": "A" });
    tree.remove("src");
    symlinkSync(elsewhere.root, join(tree.root, "src"));
    expect(undoChanges(memory, run)).toEqual({ restored: [], left: ["src/a.py"] });
    expect(elsewhere.read("a.py")).toBe("A");
  });

  it("gives back every byte after any series of kept and reverted changes", () => {
    const paths = ["a.py", "-dash.py", "with space/é.py", "deep/er/b.bin"];
    const state = fc.dictionary(fc.constantFrom(...paths), fc.option(fc.uint8Array({ maxLength: 20 })));
    const property = fc.property(state, fc.array(fc.tuple(state, fc.boolean()), { maxLength: 5 }), (start, steps) => {
      const files = Object.entries(start).filter(([, bytes]) => bytes);
      const { tree, memory, run, begin, listing } = setUp(Object.fromEntries(files));
      const before = listing();
      for (const [wanted, kept] of steps) (kept ? keepChange : revertChange)(memory, begin(wanted));

      expect(undoChanges(memory, run).left).toEqual([]);
      expect(listing()).toEqual(before);
      for (const [path, bytes] of files) expect(readFileSync(join(tree.root, path))).toEqual(Buffer.from(bytes));
      expect(existsSync(stagingFile(tree, "a.py"))).toBe(false);
    });
    fc.assert(property, { seed: 7, numRuns: 40 });
  });
});
