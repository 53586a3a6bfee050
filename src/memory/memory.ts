import { statSync } from "node:fs";
import { KeyholeError } from "../errors.js";
import { Damage, requireSoundText, setAside, showsDamage } from "../store/damage.js";
import type { Database } from "../store/database.js";
import { tryLock } from "../store/lock.js";
import { type Migration, openMigrated } from "../store/migrations.js";
import { keepPrivate } from "../workspace/state-folder.js";
import { stateFile, type Tree } from "../workspace/tree.js";
import { extendJournal, JOURNAL_TABLES } from "./journal-tables.js";
import { migrateSteps } from "./released-steps.js";
import { restoreSetAside } from "./restore.js";

/**
 * `memory.db` is user data: append a migration, and never change one that was released. Declare every reference to
 * another row as a foreign key: `restore.ts` renumbers rows when it merges two files, and follows only those.
 */
const MIGRATIONS: Migration[] = [
  `CREATE TABLE runs (
     id TEXT PRIMARY KEY,
     kind TEXT NOT NULL,
     task TEXT NOT NULL,
     status TEXT NOT NULL,
     started_at TEXT NOT NULL,
     setup TEXT NOT NULL
   );
   CREATE TABLE steps (
     run_id TEXT NOT NULL REFERENCES runs (id),
     number INTEGER NOT NULL,
     finished_at TEXT NOT NULL,
     result TEXT NOT NULL,
     PRIMARY KEY (run_id, number)
   );
   ${JOURNAL_TABLES}`,
  `CREATE TABLE entries (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     kind TEXT NOT NULL,
     text TEXT NOT NULL,
     run_id TEXT REFERENCES runs (id),
     created_at TEXT NOT NULL
   );
   CREATE INDEX entries_by_kind ON entries (kind);
   CREATE TABLE anchors (
     entry_id INTEGER NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
     place INTEGER NOT NULL,
     path TEXT NOT NULL,
     name TEXT NOT NULL,
     hash TEXT NOT NULL,
     PRIMARY KEY (entry_id, place)
   );`,
  extendJournal,
  `CREATE TABLE seals (
     run_id TEXT PRIMARY KEY REFERENCES runs (id),
     seal TEXT NOT NULL
   );
   CREATE TABLE examined_files (name TEXT PRIMARY KEY);`,
  migrateSteps,
];

/** The text that is read as such. Steps are most of the file, so they are checked only when they are read. */
const TEXT_COLUMNS = {
  runs: ["id", "kind", "task", "status", "started_at", "setup"],
  changes: ["run_id", "run_status"],
  change_files: ["path", "new_folder", "staged"],
  entries: ["kind", "text", "run_id", "created_at"],
  anchors: ["path", "name", "hash"],
};

/** A tree's `memory.db`. */
export interface Memory {
  readonly tree: Tree;
  readonly db: Database;
  readonly warn: Warn;
  /** Of the file that was opened, which another process may since have set aside. */
  readonly inode: number | undefined;
  /** Set by `becomeWriter`: the tree may have been changed. */
  hasWritten?: boolean;
}

export type Warn = (text: string) => void;

export function openMemory(tree: Tree, warn: Warn = () => {}): Memory {
  const file = memoryFile(tree);
  const db = openMigrated(file, MIGRATIONS, { examine, onDamage: () => warn(setMemoryAside(tree)) });
  for (const suffix of ["", "-wal", "-shm"]) keepPrivate(file + suffix);
  return { tree, db, warn, inode: inodeOf(file) };
}

/** Whether the open database is still the tree's. */
export function isCurrent({ tree, inode }: Memory): boolean {
  return inode === inodeOf(memoryFile(tree));
}

/** Whoever changes the tree holds this lock; readers need none. Returns its release. */
export function lockTree(tree: Tree): () => void {
  const release = tryLock(lockFile(tree));
  if (release) return release;
  throw new KeyholeError("input", "Another Keyhole is changing this tree. Wait for it to end, or stop it first.");
}

export function isLocked(tree: Tree): boolean {
  const release = tryLock(lockFile(tree));
  release?.();
  return !release;
}

/** Runs work on the tree's memory. After damage it starts again, unless it may have changed the tree. */
export async function withMemory<Result>(
  tree: Tree,
  warn: Warn,
  work: (memory: Memory) => Result | Promise<Result>,
): Promise<Result> {
  const memory = openMemory(tree, warn);
  try {
    restoreSetAside(tree, memory.db, { migrations: MIGRATIONS, examine, warn });
    return await work(memory);
  } catch (cause) {
    if (!showsDamage(memory.db, cause)) throw cause;
    const moved = setMemoryAside(tree);
    const advice = "Look the tree over for an unfinished edit, and start again.";
    if (memory.hasWritten) throw new KeyholeError("refused", `${moved} ${advice}`, { cause });
    warn(moved);
  } finally {
    memory.db.close();
  }
  return withMemory(tree, warn, work);
}

function examine(db: Database): void {
  for (const [table, columns] of Object.entries(TEXT_COLUMNS)) requireSoundText(db, table, columns);
  if (db.get("SELECT 1 FROM runs WHERE NOT json_valid(setup)")) throw new Damage("A run's set-up is damaged");
}

/** Moves a damaged `memory.db` out of the way, and returns what to tell the user. It is never taken from under a run. */
function setMemoryAside(tree: Tree): string {
  const file = memoryFile(tree);
  const release = tryLock(lockFile(tree));
  if (!release) throw new KeyholeError("input", `${file} is damaged, and a run has it open. Stop that, and try again.`);
  try {
    return `${file} is damaged. It was moved to ${setAside(file)}, so earlier runs cannot be resumed or undone.`;
  } finally {
    release();
  }
}

const memoryFile = (tree: Tree) => stateFile(tree, "memory.db");
const lockFile = (tree: Tree) => stateFile(tree, "writer.lock");
const inodeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.ino;
