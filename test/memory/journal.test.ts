import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  beginChange,
  bestAttempt,
  keepChange,
  keptChanges,
  latestChange,
  presentChanges,
  revertChange,
  undoChanges,
} from "../../src/memory/journal.js";
import { openMemory } from "../../src/memory/memory.js";
import { recoverChanges } from "../../src/memory/recovery.js";
import { createRun, findRun, setRunStatus } from "../../src/memory/runs.js";
import { redoRun, undoRun } from "../../src/memory/undo.js";
import { readBytes, stagingFile } from "../../src/workspace/files.js";
import { commitAll, git } from "../support/git.js";
import { makeTree } from "../support/tree.js";

function setUp(files = {}) {
  const tree = makeTree(files);
  const memory = openMemory(tree, vi.fn());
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

describe("a change on trial while the user works", () => {
  it("goes, and leaves the line that the user appended right after it", () => {
    const { tree, memory, run, begin } = setUp({ "a.py": "def f():\n  return 1\n" });
    const id = begin({ "a.py": "def f():\n  return 2\n" });
    tree.write("a.py", `${tree.read("a.py")}# mine\n`);
    expect(revertChange(memory, id)).toEqual({ left: [] });
    expect(tree.read("a.py")).toBe("def f():\n  return 1\n# mine\n");
    expect(presentChanges(memory, run)).toEqual([]);
  });

  it("is named and reported where the user has changed its own line, until undo can take it back", () => {
    const { tree, memory, run, begin } = setUp({ "a.py": "1\n", "b.py": "1\n" });
    const id = begin({ "a.py": "2\n", "b.py": "2\n" });
    tree.write("a.py", "2 + mine\n");
    expect(revertChange(memory, id)).toEqual({ left: ["a.py"] });
    expect(memory.warn.mock.calls).toEqual([[expect.stringContaining("a.py could not be taken back")]]);
    expect(presentChanges(memory, run)).toMatchObject([{ path: "a.py", isTangled: true }]);

    tree.write("a.py", "2\n");
    expect(undoChanges(memory, run)).toEqual({ restored: ["a.py"], left: [] });
  });
});

describe("a run's changes as the files now are", () => {
  it("have the user's lines on both sides, and lack what the user has reverted", () => {
    const { tree, memory, run, keep } = setUp({ "a.py": "a\n", "b.py": "b\n", "c.py": "c\n" });
    keep({ "a.py": "A\n", "b.py": "B\n", "c.py": "C\n", "new.py": "n\n" });
    tree.write("a.py", "mine\nA\n");
    tree.write("b.py", "b\n");
    tree.write("c.py", "c\nmine\n");
    tree.remove("new.py");
    expect(texts(presentChanges(memory, run))).toEqual([["a.py", "mine\na\n", "mine\nA\n"]]);
    expect(presentChanges(memory, run, latestChange(memory, run))).toEqual([]);
  });

  it("lack a change that was stashed along with the uncommitted line that it was made to", () => {
    const { tree, memory, run, keep } = setUp({ "a.py": "committed\n" });
    commitAll(tree);
    tree.write("a.py", "uncommitted\n");
    keep({ "a.py": "fixed\n" });
    git(tree, "stash");
    expect(presentChanges(memory, run)).toEqual([]);
    git(tree, "stash", "pop");
    expect(texts(presentChanges(memory, run))).toEqual([["a.py", "uncommitted\n", "fixed\n"]]);
  });
});

describe("a file's identity", () => {
  it("keeps a hard link through a change and its undo", () => {
    const { tree, memory, run, keep, listing } = setUp({ "a.py": "a longer text" });
    linkSync(join(tree.root, "a.py"), join(tree.root, "twin"));
    keep({ "a.py": "short" });
    expect(listing().map(tree.read)).toEqual(["short", "short"]);
    undoChanges(memory, run);
    expect(listing().map(tree.read)).toEqual(["a longer text", "a longer text"]);
  });

  it("mends a hard-linked file that a kill has torn, but takes the same bytes from the user as theirs", () => {
    for (const wasWriting of [true, false]) {
      const { tree, memory, begin, listing } = setUp({ "a.py": "a + 2" });
      linkSync(join(tree.root, "a.py"), join(tree.root, "twin"));
      begin({ "a.py": "a * 3" });
      tree.write("a.py", "a * 2");
      if (wasWriting) tree.write(".a.py.keyhole-tmp", "");
      recoverChanges(memory);
      expect(listing().map(tree.read)).toEqual(Array(2).fill(wasWriting ? "a + 2" : "a * 2"));
    }
  });

  it.runIf(process.getuid?.() === 0)("keeps its owner when it is changed, moved, or deleted and restored", () => {
    const { tree, memory, run, keep, listing } = setUp({ "a.py": "a", "gone.py": "g", "old.py": "m" });
    for (const path of listing()) chownSync(join(tree.root, path), 1234, 5678);
    const owners = () => listing().map((path) => statSync(join(tree.root, path)));
    keep({ "a.py": "A", "gone.py": null, "old.py": null, "new.py": "m" });
    expect(owners()).toMatchObject(Array(2).fill({ uid: 1234, gid: 5678 }));
    undoChanges(memory, run);
    expect(owners()).toMatchObject(Array(3).fill({ uid: 1234, gid: 5678 }));
  });
});

describe("redo", () => {
  it("puts back what undo took out, around the user's lines, with the run's status, time after time", () => {
    const { tree, memory, run, keep, listing } = setUp({ "a.py": "a\n", "gone.py": "g" });
    keep({ "a.py": "a\nadded\n", "gone.py": null, "new/b.py": "b" });
    setRunStatus(memory, run, "verified");
    expect(() => redoRun(memory)).toThrow(/nothing to redo/);
    for (const mine of ["1\n", "1\n2\n"]) {
      tree.write("a.py", `${mine}a\nadded\n`);
      expect(undoRun(memory).left).toEqual([]);
      expect(listing().map(tree.read)).toEqual([`${mine}a\n`, "g"]);
      expect(findRun(memory).status).toBe("undone");

      tree.write("a.py", `top\n${mine}a\n`);
      expect(redoRun(memory).restored).toEqual(["a.py", "gone.py", "new/b.py"]);
      expect(["a.py", "new/b.py"].map(tree.read)).toEqual([`top\n${mine}a\nadded\n`, "b"]);
      expect(findRun(memory).status).toBe("verified");
    }
    expect(() => redoRun(memory)).toThrow(/nothing to redo/);
  });

  it("goes through several undos from the latest, and leaves lines that the user has changed", () => {
    const { tree, memory, run, keep, changesTo } = setUp({ "a.py": "0\n" });
    keep({ "a.py": "1\n" });
    const second = createRun(memory, "apply", "task").id;
    keepChange(memory, beginChange(memory, second, changesTo({ "a.py": "2\n" })));
    expect([undoRun(memory).runId, undoRun(memory).runId, redoRun(memory).runId]).toEqual([second, run, run]);
    tree.write("a.py", "mine\n");
    expect(redoRun(memory)).toMatchObject({ runId: second, left: ["a.py"] });
    expect([tree.read("a.py"), findRun(memory).status]).toEqual(["mine\n", "undone"]);
  });
});

describe("recovery", () => {
  it.each([[["commit", "-am", "mine"]], [["add", "a.py"]]])("leaves a change that git %j has adopted", (args) => {
    const { tree, memory, run, begin } = setUp({ "a.py": "a\n" });
    commitAll(tree);
    begin({ "a.py": "import b\n", "b.py": "b\n" });
    tree.write("a.py", "mine\nimport b\n");
    git(tree, ...args);
    const said = [];
    recoverChanges(memory, (text) => said.push(text));
    expect(["a.py", "b.py"].map(tree.read)).toEqual(["mine\nimport b\n", "b\n"]);
    expect(said).toEqual([expect.stringContaining("a.py, b.py, since you have staged or committed it")]);
    expect(undoChanges(memory, run).restored).toEqual(["a.py", "b.py"]);
  });

  it("takes back, and says so, a change that only happens to equal what git has", () => {
    const { tree, memory, begin } = setUp({ "a.py": "a\n", "b.py": "b\n" });
    commitAll(tree);
    tree.write("a.py", "uncommitted\n");
    begin({ "a.py": "a\n" });
    tree.write("b.py", "mine\n");
    git(tree, "commit", "-am", "mine");
    const said = [];
    recoverChanges(memory, (text) => said.push(text));
    expect(tree.read("a.py")).toBe("uncommitted\n");
    expect(said).toEqual([expect.stringMatching(/^Took back .* from a\.py/)]);
  });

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
