import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { copyRows, deleteOrphans } from "../store/copy-rows.js";
import { moveDatabase, requireSoundPages } from "../store/damage.js";
import { Database, withReadOnly } from "../store/database.js";
import { isUnfit, type Migration, migrate, storedVersion } from "../store/migrations.js";
import { stateFile, type Tree } from "../workspace/tree.js";

const SET_ASIDE = /^memory\.db\.corrupt-\d+$/;

interface Options {
  migrations: readonly Migration[];
  /** Throws if a migrated database is damaged. */
  examine(db: Database): void;
  warn(text: string): void;
}

/**
 * Merges into `memory.db` the files that were set aside as damaged and are sound, as Keyhole 0.1.0 left them on Node 24
 * and later. A damaged file is examined once, and left as it is.
 */
export function restoreSetAside(tree: Tree, db: Database, options: Options): void {
  const folder = dirname(stateFile(tree, "memory.db"));
  const files = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && SET_ASIDE.test(entry.name) && !wasExamined(db, entry.name))
    .map(({ name }) => join(folder, name))
    .filter((file) => storedVersion(file) <= options.migrations.length)
    .sort();
  if (files.length === 0) return;

  const count = (table: string) => db.get<{ rows: number }>(`SELECT count(*) AS rows FROM ${table}`)?.rows ?? 0;
  const [runs, entries] = [count("runs"), count("entries")];
  const restored = files.filter((file) => restore(db, file, options));
  if (restored.length === 0) return;
  options.warn(
    `An earlier Keyhole took a sound memory.db for damaged. What it set aside is back (runs: ${count("runs") - runs}, ` +
      `findings: ${count("entries") - entries}), and ${join(folder, "memory.db.restored-*")} can be deleted.`,
  );
}

/** Works on a copy in memory, so that the file stays as it is until all of it is safe in `db`. */
function restore(db: Database, file: string, options: Options): boolean {
  const uri = `file:/${randomUUID()}?vfs=memdb`;
  const copy = new Database(uri);
  try {
    if (!fillCopy(copy, uri, file, options)) {
      markExamined(db, file);
      return false;
    }
    db.exec("PRAGMA foreign_keys = OFF");
    const isMerged = db.attached(uri, () => db.transaction(() => markExamined(db, file) && merge(db, options)));
    if (isMerged) moveDatabase(file, file.replace(/corrupt(?=-\d+$)/, "restored"));
    return isMerged;
  } catch (error) {
    // Another process has got there first.
    if (!existsSync(file)) return false;
    throw error;
  } finally {
    db.exec("PRAGMA foreign_keys = ON");
    copy.close();
  }
}

/** False if the file is damaged. */
function fillCopy(copy: Database, uri: string, file: string, { migrations, examine }: Options): boolean {
  try {
    withReadOnly(file, (reader) => {
      requireSoundPages(reader, "stored");
      reader.run("VACUUM stored INTO ?", uri);
    });
    examine(migrate(copy, file, migrations));
    return true;
  } catch (error) {
    if (isUnfit(error)) return false;
    throw error;
  }
}

function merge(db: Database, { warn }: Options): true {
  // The user may have copied the file back by hand.
  db.exec(`DELETE FROM stored.runs WHERE id IN (SELECT id FROM main.runs);
           DELETE FROM stored.entries WHERE (text, created_at) IN (SELECT text, created_at FROM main.entries)`);
  deleteOrphans(db);

  // The user has worked on since, so recovery must not take these edits out.
  const untested = "SELECT run_id AS id, path FROM stored.changes JOIN stored.change_files ON change_id = id";
  for (const { id, path } of db.all<{ id: string; path: string }>(`${untested} WHERE state = 'trial'`)) {
    warn(`${path} may hold an untested edit from run ${id}, which was killed. \`keyhole undo ${id}\` takes it back.`);
  }
  db.exec("UPDATE stored.changes SET state = 'left' WHERE state = 'trial'");

  copyRows(db);
  // Runs are listed in the order of their rows.
  for (const { id } of db.all<{ id: string }>("SELECT id FROM main.runs ORDER BY started_at, rowid")) {
    db.run("UPDATE main.runs SET rowid = (SELECT max(rowid) + 1 FROM main.runs) WHERE id = ?", id);
  }
  return true;
}

function wasExamined(db: Database, name: string): boolean {
  return db.get("SELECT 1 FROM examined_files WHERE name = ?", name) !== undefined;
}

/** False if it was marked already. */
function markExamined(db: Database, file: string): boolean {
  return db.run("INSERT OR IGNORE INTO main.examined_files VALUES (?)", basename(file)).changes > 0;
}
