import { KeyholeError } from "../errors.js";
import type { Database } from "../store/database.js";
import { tryLock } from "../store/lock.js";
import { openMigrated } from "../store/migrations.js";
import { stateFile, type Tree } from "../workspace/tree.js";
import { JOURNAL_TABLES } from "./journal-tables.js";

/** `memory.db` is user data: append a migration, and never change one that was released. */
const MIGRATIONS = [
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
];

/** A tree's `memory.db`. */
export interface Memory {
  readonly tree: Tree;
  readonly db: Database;
}

export function openMemory(tree: Tree, warn: (text: string) => void = () => {}): Memory {
  return { tree, db: openMigrated(stateFile(tree, "memory.db"), MIGRATIONS, warn) };
}

/** Whoever changes the tree holds this lock; readers need none. Returns its release. */
export function lockTree(tree: Tree): () => void {
  const release = tryLock(stateFile(tree, "writer.lock"));
  if (release) return release;
  throw new KeyholeError("input", "Another Keyhole is changing this tree. Wait for it to end, or stop it first.");
}

/** Runs work that leaves the tree alone, which it may do while a run goes on. */
export async function withMemory<Result>(
  tree: Tree,
  warn: (text: string) => void,
  work: (memory: Memory) => Result | Promise<Result>,
): Promise<Result> {
  const memory = openMemory(tree, warn);
  try {
    return await work(memory);
  } finally {
    memory.db.close();
  }
}
