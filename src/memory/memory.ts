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

/** Runs work that only reads, which it may do while a run goes on. */
export function readMemory<Result>(tree: Tree, warn: (text: string) => void, work: (memory: Memory) => Result): Result {
  const memory = openMemory(tree, warn);
  try {
    return work(memory);
  } finally {
    memory.db.close();
  }
}
