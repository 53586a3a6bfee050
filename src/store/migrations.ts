import { existsSync, renameSync } from "node:fs";
import { KeyholeError } from "../errors.js";
import { Database, isCorruption } from "./database.js";

/**
 * Opens a database of user data, bringing it up to date. Migration N takes format N to N + 1, so a released one
 * never changes. A file of a newer format is refused untouched; a corrupt one is set aside, never deleted.
 */
export function openMigrated(file: string, migrations: readonly string[], warn: (text: string) => void): Database {
  try {
    return migrate(file, migrations);
  } catch (error) {
    if (!isCorruption(error)) throw error;
    const aside = `${file}.corrupt-${Date.now()}`;
    for (const suffix of ["", "-wal", "-shm"]) {
      if (existsSync(file + suffix)) renameSync(file + suffix, aside + suffix);
    }
    warn(`${file} is damaged. It was moved to ${aside}, and a new one was started.`);
    return migrate(file, migrations);
  }
}

function migrate(file: string, migrations: readonly string[]): Database {
  const db = new Database(file);
  try {
    if (db.version > migrations.length) {
      throw new KeyholeError("input", `${file} was written by a newer Keyhole. Upgrade Keyhole to open it.`);
    }
    db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
    if (db.version < migrations.length) {
      db.transaction(() => {
        for (const migration of migrations.slice(db.version)) db.exec(migration);
        db.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
