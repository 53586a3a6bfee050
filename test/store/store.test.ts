import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { asBuffer, Database } from "../../src/store/database.js";
import { tryLock } from "../../src/store/lock.js";
import { openMigrated } from "../../src/store/migrations.js";
import { makeTree } from "../support/tree.js";

const FIRST = "CREATE TABLE notes (text TEXT)";
const SECOND = "ALTER TABLE notes ADD COLUMN bytes BLOB";
const quiet = () => {};

test("a migration keeps what was stored, and a newer format is refused untouched", () => {
  const file = join(makeTree().root, "a.db");
  const old = openMigrated(file, [FIRST], quiet);
  old.run("INSERT INTO notes VALUES (?)", "kept");
  old.close();

  const current = openMigrated(file, [FIRST, SECOND], quiet);
  expect(current.all("SELECT * FROM notes")).toEqual([{ text: "kept", bytes: null }]);
  current.close();

  const bytes = readFileSync(file);
  expect(() => openMigrated(file, [FIRST], quiet)).toThrow(/newer Keyhole/);
  expect(readFileSync(file)).toEqual(bytes);
});

test("a corrupt file is set aside, not deleted", () => {
  const tree = makeTree({ "a.db": "not a database at all, but somebody's data ".repeat(200) });
  const warnings = [];
  openMigrated(join(tree.root, "a.db"), [FIRST], (text) => warnings.push(text)).close();
  expect(tree.read(readdirSync(tree.root).find((name) => /corrupt-\d+$/.test(name)))).toContain("somebody's data");
  expect(warnings).toHaveLength(1);
});

test("a transaction that throws stores nothing, and bytes come back as they went in", () => {
  const db = new Database(":memory:");
  db.exec("CREATE TABLE blobs (bytes BLOB)");
  const rows = Array.from({ length: 250 }, (_, n) => [Uint8Array.of(n)]);
  const failing = () => {
    db.insert("blobs", rows);
    throw new Error("stop");
  };
  expect(() => db.transaction(failing)).toThrow("stop");
  db.transaction(() => db.insert("blobs", rows));
  expect(db.all("SELECT bytes FROM blobs").map(({ bytes }) => asBuffer(bytes)[0])).toEqual(rows.map(([[n]]) => n));
});

test("a lock has one holder at a time", () => {
  const file = join(makeTree().root, "lock");
  const release = tryLock(file);
  expect(tryLock(file)).toBeUndefined();
  release();
  expect(tryLock(file)).toBeTypeOf("function");
});
