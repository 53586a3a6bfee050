/**
 * Part of the first migration of `memory.db`.
 *
 * A change's state is `trial` (journalled, and perhaps written), `kept`, `best` (reverted, and remembered for `diff`)
 * or `left` (it could not be reverted because the user had changed the file, so its old bytes are held on to).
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
