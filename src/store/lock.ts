import { Database } from "./database.js";

/**
 * Takes an exclusive lock and returns its release, or undefined if it is held. It is SQLite's own file lock, which
 * the system drops when the holder dies, so there is no stale lock to detect.
 */
export function tryLock(file: string): (() => void) | undefined {
  const db = new Database(file, 0);
  try {
    db.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    db.close();
    if (error instanceof Error && /locked|busy/i.test(error.message)) return undefined;
    throw error;
  }
  return () => {
    db.exec("ROLLBACK");
    db.close();
  };
}
