import { isUtf8 } from "node:buffer";
import { existsSync, renameSync } from "node:fs";
import { asBuffer, type Blob, type Database, isCorruption } from "./database.js";

/** Damage to what a database holds, which SQLite itself does not notice. */
export class Damage extends Error {
  override readonly name = "Damage";
}

/** Reads every page. */
export function requireSoundPages(db: Database, schema = "main"): void {
  const report = db.get<{ integrity_check: string }>(`PRAGMA ${schema}.integrity_check(1)`);
  if (report?.integrity_check !== "ok") throw new Damage("A page is damaged");
}

/** libsql ends the process when it reads text that is not UTF-8, so that has to be found out first. */
export function requireSoundText(db: Database, table: string, columns: readonly string[]): void {
  const joined = columns.map((column) => `ifnull(${column}, '')`).join(" || ");
  const row = db.get<{ text: Blob | null }>(`SELECT CAST(group_concat(${joined}) AS BLOB) AS text FROM ${table}`);
  if (row?.text && !isUtf8(asBuffer(row.text))) throw new Damage(`Text in ${table} is damaged`);
}

/** Whether this error came of damage to this database, and not to another or of something else. */
export function showsDamage(db: Database, error: unknown): boolean {
  if (error instanceof Damage) return true;
  if (!isCorruption(error)) return false;
  try {
    requireSoundPages(db);
    return false;
  } catch (found) {
    return found instanceof Damage || isCorruption(found);
  }
}

/**
 * Moves a database and its log to a name that nothing else has, and returns that. Do it before closing the database:
 * SQLite leaves a file alone once it has moved, but otherwise writes the log into it and deletes the log.
 */
export function setAside(file: string): string {
  let stamp = Date.now();
  while (existsSync(`${file}.corrupt-${stamp}`)) stamp++;
  return moveDatabase(file, `${file}.corrupt-${stamp}`);
}

export function moveDatabase(file: string, to: string): string {
  for (const suffix of ["", "-wal", "-shm"]) {
    if (existsSync(file + suffix)) renameSync(file + suffix, to + suffix);
  }
  return to;
}
