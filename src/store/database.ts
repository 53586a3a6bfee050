import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type Libsql from "libsql";

export type Value = string | number | null | Uint8Array;

const IN_MEMORY = ":memory:";
const BUSY_TIMEOUT_MS = 30_000;
const RETRY_MS = 25;
/** libsql inserts three times slower one row at a time. */
const ROWS_PER_INSERT = 100;

/**
 * One SQLite file. Statements are prepared once; values are always bound, never spliced into SQL.
 *
 * Never open a database's file in any other way: closing a descriptor drops all of this process's locks on the file,
 * and the next process to exit then deletes the write-ahead log from under it.
 */
export class Database {
  private readonly driver: Libsql.Database;
  private readonly statements = new Map<string, Libsql.Statement>();
  private depth = 0;

  constructor(file: string, busyTimeoutMs = BUSY_TIMEOUT_MS) {
    // Loaded here, so that a command with no database does not wait for it.
    const Driver: typeof Libsql = createRequire(import.meta.url)("libsql");
    this.driver = new Driver(file);
    this.driver.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }

  exec(sql: string): void {
    this.driver.exec(sql);
  }

  run(sql: string, ...values: Value[]): { changes: number; lastId: number } {
    const result = this.prepare(sql).run(values.map(bindable));
    return { changes: Number(result.changes), lastId: Number(result.lastInsertRowid) };
  }

  /** Read a BLOB column through `asBuffer`. */
  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepare(sql).all(values.map(bindable)) as Row[];
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** `into` is a table and its columns, as in `edges (source, target)`. Only a transaction undoes a failed insert. */
  insert(into: string, rows: readonly Value[][]): void {
    const tuple = `(${rows[0]?.map(() => "?").join()})`;
    // Only two statement shapes, so that the statement cache stays small.
    // Without `OR FAIL`, SQLite copies each page that a statement touches, to be able to undo that statement alone.
    const one = `INSERT OR FAIL INTO ${into} VALUES ${tuple}`;
    const many = one + `,${tuple}`.repeat(ROWS_PER_INSERT - 1);
    let start = 0;
    for (; start + ROWS_PER_INSERT <= rows.length; start += ROWS_PER_INSERT) {
      // `flat` takes several times as long.
      this.run(many, ...([] as Value[]).concat(...rows.slice(start, start + ROWS_PER_INSERT)));
    }
    for (const row of rows.slice(start)) this.run(one, ...row);
  }

  /** All of `work` or none of it. A nested call joins the outer transaction. */
  transaction<Result>(work: () => Result): Result {
    if (this.depth > 0) return work();
    this.exec("BEGIN IMMEDIATE");
    this.depth++;
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      try {
        this.exec("ROLLBACK");
      } catch {
        // After some errors, a full disk among them, SQLite has already rolled back.
      }
      throw error;
    } finally {
      this.depth--;
    }
  }

  /** Runs work with another database at hand, as `stored`. */
  attached<Result>(uri: string, work: () => Result): Result {
    this.run("ATTACH ? AS stored", uri);
    try {
      return work();
    } finally {
      this.exec("DETACH stored");
    }
  }

  get version(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  close(): void {
    this.statements.clear();
    this.driver.close();
  }

  private prepare(sql: string): Libsql.Statement {
    const statement = this.statements.get(sql) ?? this.driver.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

export type Blob = Uint8Array | ArrayBuffer;

export function asBuffer(blob: Blob): Buffer {
  return blob instanceof Uint8Array ? Buffer.from(blob.buffer, blob.byteOffset, blob.length) : Buffer.from(blob);
}

export function isCorruption(error: unknown): boolean {
  return error instanceof Error && /not a database|malformed|unsupported file format/i.test(error.message);
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && /locked|busy/i.test(error.message);
}

/** SQLite's busy timeout does not cover this switch, which two processes may attempt at once. */
export function useWriteAheadLog(db: Database, attempts = 200): void {
  try {
    db.exec("PRAGMA journal_mode = WAL");
  } catch (error) {
    if (!isBusy(error) || attempts === 0) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    useWriteAheadLog(db, attempts - 1);
  }
}

/**
 * Runs work on a connection that has the file attached as `stored`, and cannot write to it. An ordinary connection
 * would fold the write-ahead log into the file on closing.
 */
export function withReadOnly<Result>(file: string, work: (db: Database) => Result): Result {
  const db = new Database(IN_MEMORY);
  try {
    return db.attached(`${pathToFileURL(file)}?mode=ro`, () => work(db));
  } finally {
    db.close();
  }
}

/** libsql binds no byte array but a Buffer, and reads a text back only as far as its first NUL. */
function bindable(value: Value): Value {
  if (value instanceof Uint8Array) return asBuffer(value);
  return typeof value === "string" && value.includes("\0") ? value.replaceAll("\0", "\uFFFD") : value;
}
