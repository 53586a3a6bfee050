import { KeyholeError } from "../errors.js";
import { Damage } from "./damage.js";
import { Database, isCorruption, useWriteAheadLog, withReadOnly } from "./database.js";

/** SQL, or a function for what SQL cannot do. All that are due run in one transaction. */
export type Migration = string | ((db: Database) => void);

/** What to do about a damaged file. */
export interface Care {
  /** Throws `Damage`, or SQLite's own error, if the migrated database is not fit for use. */
  examine?(db: Database): void;
  /** Has to set the file aside, or throw. */
  onDamage(): void;
}

/**
 * Opens a database of user data, bringing it up to date. Migration N takes format N to N + 1, so a released one
 * never changes. A file of a newer format is refused untouched; a corrupt one is set aside, never deleted.
 */
export function openMigrated(file: string, migrations: readonly Migration[], care: Care): Database {
  refuseNewer(file, storedVersion(file), migrations);
  const db = new Database(file);
  try {
    migrate(db, file, migrations);
    care.examine?.(db);
    return db;
  } catch (error) {
    try {
      if (!isUnfit(error)) throw error;
      care.onDamage();
    } finally {
      db.close();
    }
  }
  return migrate(new Database(file), file, migrations);
}

/** A file's format, found without changing the file. 0 if it is missing, not yet set up, or unreadable. */
export function storedVersion(file: string): number {
  try {
    return withReadOnly(
      file,
      (db) => db.get<{ user_version: number }>("PRAGMA stored.user_version")?.user_version ?? 0,
    );
  } catch {
    return 0;
  }
}

export function migrate(db: Database, file: string, migrations: readonly Migration[]): Database {
  refuseNewer(file, db.version, migrations);
  useWriteAheadLog(db);
  db.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  if (db.version < migrations.length) {
    db.transaction(() => {
      for (const migration of migrations.slice(db.version)) {
        if (typeof migration === "string") db.exec(migration);
        else migration(db);
      }
      db.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }
  return db;
}

/** Whether this error shows a file to be damaged, or to have other tables than its version promises. */
export function isUnfit(error: unknown): boolean {
  const isOtherSchema = error instanceof Error && /no such (table|column)|already exists/.test(error.message);
  return error instanceof Damage || isCorruption(error) || isOtherSchema;
}

function refuseNewer(file: string, version: number, migrations: readonly Migration[]): void {
  if (version <= migrations.length) return;
  throw new KeyholeError("input", `${file} was written by a newer Keyhole. Upgrade Keyhole to open it.`);
}
