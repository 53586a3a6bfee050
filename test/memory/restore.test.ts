import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listEntries, remember } from "../../src/memory/entries.js";
import { beginChange, keepChange, keptChanges, latestChange } from "../../src/memory/journal.js";
import { withMemory } from "../../src/memory/memory.js";
import { createRun, listRuns } from "../../src/memory/runs.js";
import { undoRun } from "../../src/memory/undo.js";
import { withWriter } from "../../src/memory/writer.js";
import { copyRows, deleteOrphans } from "../../src/store/copy-rows.js";
import { moveDatabase } from "../../src/store/damage.js";
import { Database } from "../../src/store/database.js";
import { releasedTree } from "../support/released.js";
import { makeTree } from "../support/tree.js";

const quiet = () => {};
const inState = (tree, name: string) => join(tree.root, ".keyhole", name);

/** All that a memory holds of its runs, whatever numbers its rows have. */
const contentOf = (memory) => ({
  runs: listRuns(memory).map((run) => ({ ...run, changes: keptChanges(memory, run.id, 1) })),
  entries: listEntries(memory).map(({ id: _, ...entry }) => entry),
});

function rowCounts({ db }) {
  const tables = db.all("SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'examined_files'");
  return Object.fromEntries(tables.map(({ name }) => [name, db.get(`SELECT count(*) AS n FROM ${name}`).n]));
}

/** Stores a run with a finding and two changes to a file. */
function addRun(memory, path: string) {
  const { id } = createRun(memory, "apply", path);
  for (const [before, after] of [
    [undefined, "1"],
    ["1", "2"],
  ]) {
    keepChange(
      memory,
      beginChange(memory, id, [{ path, before: before && Buffer.from(before), after: Buffer.from(after) }]),
    );
  }
  remember(memory, id, { kind: "note", text: path, anchors: [{ path, name: path, hash: "" }] });
  return id;
}

test("sound files that were set aside are merged with the current one, in order, once, and with a word", async () => {
  const whole = await withMemory(releasedTree(), quiet, (memory) => ({
    ...contentOf(memory),
    counts: rowCounts(memory),
  }));
  const tree = releasedTree();
  moveDatabase(inState(tree, "memory.db"), inState(tree, "first"));
  const second = await withMemory(tree, quiet, (memory) => addRun(memory, "second"));
  moveDatabase(inState(tree, "memory.db"), inState(tree, "second"));
  await withMemory(tree, quiet, (memory) => addRun(memory, "current"));
  moveDatabase(inState(tree, "first"), inState(tree, "memory.db.corrupt-1"));
  moveDatabase(inState(tree, "second"), inState(tree, "memory.db.corrupt-2"));

  const said = [];
  const listen = (text: string) => said.push(text);
  await withWriter(tree, listen, (memory) => {
    const { runs, entries } = contentOf(memory);
    expect(runs.map(({ startedAt }) => startedAt)).toEqual(
      runs
        .map(({ startedAt }) => startedAt)
        .sort()
        .reverse(),
    );
    const isOld = ({ task }) => !["current", "second", "Fix refund"].includes(task);
    expect(runs.filter(isOld)).toEqual(whole.runs.filter(isOld));
    expect(entries.filter(({ text }) => !["current", "second"].includes(text))).toEqual(whole.entries);
    for (const [table, count] of Object.entries(whole.counts))
      expect(rowCounts(memory)[table]).toBeGreaterThanOrEqual(count);
    expect(latestChange(memory, second)).toBe(2);
    expect(undoRun(memory, second).restored).toEqual(["second"]);

    // The user has worked on since that run was killed, so its edit waits for their word.
    expect(tree.read("src/refunds.js")).toContain("Math.max");
    expect(undoRun(memory, runs.find(({ task }) => task === "Fix refund").id).restored).toEqual(["src/refunds.js"]);
  });
  await withMemory(tree, listen, (memory) => expect(listRuns(memory)).toHaveLength(16));
  expect(said).toEqual([
    expect.stringContaining("src/refunds.js may hold"),
    expect.stringContaining("runs: 15, findings: 19"),
  ]);
  expect(readdirSync(inState(tree, "")).filter((name) => name.includes("corrupt"))).toEqual([]);
});

test("a file that the user had copied back adds nothing twice, and a damaged one stays as it is", async () => {
  const tree = releasedTree();
  for (const suffix of ["", "-wal"]) {
    copyFileSync(inState(tree, `memory.db${suffix}`), inState(tree, `memory.db.corrupt-1${suffix}`));
  }
  const damaged = readFileSync(inState(tree, "memory.db")).fill(0xaa, 4096 * 20, 4096 * 30);
  writeFileSync(inState(tree, "memory.db.corrupt-2"), damaged);

  expect(await withMemory(tree, quiet, rowCounts)).toEqual(await withMemory(releasedTree(), quiet, rowCounts));
  expect(readFileSync(inState(tree, "memory.db.corrupt-2")).equals(damaged)).toBe(true);
  await withMemory(tree, () => expect.unreachable(), quiet);
});

test("rows of any tables are copied, and their references follow", () => {
  const [main, stored] = ["main", "stored"].map((name) => {
    const file = join(makeTree().root, name);
    const db = new Database(file);
    db.exec(`PRAGMA foreign_keys = OFF;
      CREATE TABLE calls (reply INTEGER REFERENCES log, name TEXT);
      CREATE TABLE log (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES log (id), text TEXT);
      INSERT INTO log VALUES (1, NULL, '${name}'), (2, 1, 'reply to ${name}'), (3, 9, 'orphan');
      INSERT INTO calls VALUES (2, 'call of ${name}'), (3, 'call of an orphan')`);
    return { db, file };
  });
  main.db.attached(stored.file, () => {
    deleteOrphans(main.db);
    copyRows(main.db);
  });
  const sql = "SELECT name, asked.text FROM calls JOIN log ON log.id = reply JOIN log asked ON asked.id = log.parent";
  expect(main.db.all(sql)).toEqual(["main", "stored"].map((text) => ({ name: `call of ${text}`, text })));
  expect(main.db.all("SELECT 1 FROM calls")).toHaveLength(3);
});
