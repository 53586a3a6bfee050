import { createHash } from "node:crypto";
import { asBuffer, type Blob, type Database, type Value } from "../store/database.js";
import type { Entry, FileChange } from "./journal-files.js";

/**
 * Part of the first migration of `memory.db`.
 *
 * A change's state is `trial` (journalled, and perhaps written), `kept`, `best` (reverted, and remembered for `diff`),
 * `left` (a trial that could not be reverted, because the user had changed the same lines) or `undo` (what the user's
 * `undo` did, for `redo` to take back).
 *
 * NULL bytes mean that there is no such file. `mode` is the old file's. `new_folder` is the topmost folder that had to
 * be made for the file.
 */
export const JOURNAL_TABLES = `
  CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL REFERENCES runs (id),
    state TEXT NOT NULL
  );
  CREATE INDEX changes_by_run ON changes (run_id, state);
  CREATE TABLE change_files (
    change_id INTEGER NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    mode INTEGER,
    new_folder TEXT,
    undone INTEGER NOT NULL DEFAULT 0,
    old_bytes BLOB,
    new_bytes BLOB,
    PRIMARY KEY (change_id, path)
  );`;

/**
 * A migration. `number` orders a run's changes and, unlike `id`, outlasts a merge of two databases. `run_status` is
 * the status that an undo replaced. `staged` is the blob that git's index held for the file before the change.
 */
export function extendJournal(db: Database): void {
  db.exec(`
    ALTER TABLE changes ADD COLUMN number INTEGER;
    ALTER TABLE changes ADD COLUMN run_status TEXT;
    UPDATE changes SET number = id;
    ALTER TABLE change_files ADD COLUMN uid INTEGER;
    ALTER TABLE change_files ADD COLUMN gid INTEGER;
    ALTER TABLE change_files ADD COLUMN staged TEXT;
    ALTER TABLE change_files ADD COLUMN hash BLOB;`);
  for (const { id } of db.all<{ id: number }>("SELECT rowid AS id FROM change_files")) {
    // The path is read as bytes, since nothing has yet checked that it is sound text.
    const sql = "SELECT CAST(path AS BLOB) AS path, old_bytes, new_bytes FROM change_files WHERE rowid = ?";
    for (const row of db.all<Omit<Row, "path"> & { path: Blob }>(sql, id)) {
      const change = changeIn({ ...row, path: asBuffer(row.path).toString() });
      db.run("UPDATE change_files SET hash = ? WHERE rowid = ?", hashOf(change), id);
    }
  }
}

/** An entry as the journal holds it. */
export interface StoredEntry extends Entry {
  changeId: number;
  runId: string;
  staged: string | undefined;
  /** Its bytes do not match their hash, so they must never reach a file. */
  isDamaged: boolean;
}

interface Row {
  change_id: number;
  run_id: string;
  path: string;
  mode: number | null;
  uid: number | null;
  gid: number | null;
  new_folder: string | null;
  staged: string | null;
  old_bytes: Blob | null;
  new_bytes: Blob | null;
  hash: Blob | null;
}

/** Adds a change on trial, and returns its id. */
export function insertChange(
  db: Database,
  runId: string,
  entries: readonly Entry[],
  staged: Map<string, string>,
): number {
  return db.transaction(() => {
    const { lastId } = db.run(
      "INSERT INTO changes (run_id, state, number) SELECT ?, 'trial', ifnull(max(number), 0) + 1 FROM changes WHERE run_id = ?",
      runId,
      runId,
    );
    for (const entry of entries) storeEntry(db, lastId, entry, staged.get(entry.path));
    return lastId;
  });
}

/** In place of any that the change has for the same file. */
export function storeEntry(db: Database, changeId: number, entry: Entry, staged: string | undefined): void {
  const { path, mode, owner, newFolder, before, after } = entry;
  const values = [changeId, path, mode, owner?.uid, owner?.gid, newFolder, staged, before, after, hashOf(entry)];
  db.run(
    `REPLACE INTO change_files (change_id, path, mode, uid, gid, new_folder, staged, old_bytes, new_bytes, hash)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...values.map((value) => value ?? null),
  );
}

/** Oldest first, without those that were undone. */
export function readEntries(db: Database, where: string, ...values: Value[]): StoredEntry[] {
  const rows = db.all<Row>(
    `SELECT change_id, run_id, path, mode, uid, gid, new_folder, staged, old_bytes, new_bytes, CAST(hash AS BLOB) AS hash
     FROM changes JOIN change_files ON change_id = id WHERE NOT undone AND ${where} ORDER BY id, path`,
    ...values,
  );
  return rows.map((row) => {
    const change = changeIn(row);
    return {
      ...change,
      changeId: row.change_id,
      runId: row.run_id,
      mode: row.mode ?? undefined,
      owner: row.uid === null || row.gid === null ? undefined : { uid: row.uid, gid: row.gid },
      newFolder: row.new_folder ?? undefined,
      staged: row.staged ?? undefined,
      isDamaged: !row.hash || !hashOf(change).equals(asBuffer(row.hash)),
    };
  });
}

export function markUndone(db: Database, entries: readonly Pick<StoredEntry, "changeId" | "path">[]): void {
  for (const { changeId, path } of entries) {
    db.run("UPDATE change_files SET undone = 1 WHERE change_id = ? AND path = ?", changeId, path);
  }
}

function changeIn({ path, old_bytes, new_bytes }: Pick<Row, "path" | "old_bytes" | "new_bytes">): FileChange {
  return {
    path,
    before: old_bytes ? asBuffer(old_bytes) : undefined,
    after: new_bytes ? asBuffer(new_bytes) : undefined,
  };
}

/** `memory.db` holds these, so the recipe may not change. */
function hashOf({ path, before, after }: FileChange): Buffer {
  const hash = createHash("sha256").update(JSON.stringify([path, before?.length, after?.length]));
  for (const bytes of [before, after]) if (bytes) hash.update(bytes);
  return hash.digest();
}
