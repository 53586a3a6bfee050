import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Database, isBusy, isCorruption, useWriteAheadLog } from "../../store/database.js";
import { storedVersion } from "../../store/migrations.js";
import { keepPrivate } from "../../workspace/state-folder.js";
import { stateFile, type Tree } from "../../workspace/tree.js";
import { INDEX_VERSION, SCHEMA } from "./schema.js";

const RETRY_MS = 25;

/** Besides SQLite's own reports, damage shows as a lost table or as stored JSON that does not parse. */
export function isDamage(error: unknown): boolean {
  return (
    isCorruption(error) ||
    error instanceof SyntaxError ||
    (error instanceof Error && /no such (table|column)/.test(error.message))
  );
}

interface Waiter {
  signal?: AbortSignal;
  /** Called while another writer has the file. */
  onLong?(): void;
}

/** `index.db`. Reads have a connection of their own, so they never see a refresh that is half done. */
export class IndexFile {
  private connections?: { file: string; inode: number | undefined; reader: Database; writer?: Database };

  constructor(private readonly tree: Tree) {}

  get reader(): Database {
    return this.open().reader;
  }

  /** Runs `work` in one transaction, once any other writer has finished. */
  async write<Result>(work: (db: Database) => Promise<Result>, waiter: Waiter): Promise<Result> {
    const db = await this.begin(waiter);
    try {
      const result = await work(db);
      db.exec("COMMIT");
      return result;
    } catch (error) {
      rollBack(db);
      throw error;
    }
  }

  /** Deletes the index. The next use starts an empty one. */
  discard(): void {
    this.close();
    for (const suffix of ["-wal", "-shm", ""]) rmSync(stateFile(this.tree, `index.db${suffix}`), { force: true });
  }

  close(): void {
    this.connections?.writer?.close();
    this.connections?.reader.close();
    this.connections = undefined;
  }

  /** Waits without blocking, as the other writer may be in this very process. */
  private async begin({ signal, onLong }: Waiter): Promise<Database> {
    for (; ; await sleep(RETRY_MS)) {
      signal?.throwIfAborted();
      if (this.connections && this.connections.inode !== inodeOf(this.connections.file)) this.close();
      const connections = this.open();
      try {
        connections.writer ??= openWriter(connections.file);
        connections.writer.exec("BEGIN IMMEDIATE");
        return connections.writer;
      } catch (error) {
        if (!isBusy(error)) throw error;
        onLong?.();
      }
    }
  }

  private open() {
    if (this.connections) return this.connections;
    const file = stateFile(this.tree, "index.db");
    let reader = openUsable(file);
    if (!reader) {
      this.discard();
      reader = createTables(new Database(file));
    }
    keepPrivate(file);
    this.connections = { file, inode: inodeOf(file), reader };
    return this.connections;
  }
}

const inodeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.ino;

/** Undefined if the file is damaged or of another version. */
function openUsable(file: string): Database | undefined {
  // Asked before the file is opened: libsql closes files late, and Windows cannot delete one that is open.
  if (![0, INDEX_VERSION].includes(storedVersion(file))) return undefined;
  const db = new Database(file);
  try {
    if (db.version === 0) createTables(db);
    if (db.version === INDEX_VERSION) return db;
  } catch (error) {
    if (!isDamage(error) && !/already exists/.test(String(error))) throw error;
  }
  db.close();
  return undefined;
}

function createTables(db: Database): Database {
  useWriteAheadLog(db);
  db.transaction(() => {
    if (db.version === 0) db.exec(`${SCHEMA} PRAGMA user_version = ${INDEX_VERSION};`);
  });
  return db;
}

function openWriter(file: string): Database {
  const db = new Database(file, 0);
  // In WAL mode, NORMAL can lose the last commit to a power cut but never tears one. For a cache that is enough.
  db.exec("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 4000000");
  return db;
}

function rollBack(db: Database): void {
  try {
    db.exec("ROLLBACK");
  } catch {
    // SQLite rolls back by itself when the disk is full or the file is damaged.
  }
}
