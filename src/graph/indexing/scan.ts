import { statSync } from "node:fs";
import type { Database } from "../../store/database.js";
import type { Tree } from "../../workspace/tree.js";
import type { Look } from "../../workspace/watch.js";

export interface StoredFile {
  id: number;
  path: string;
  stamp: string;
  hash: string;
  /** Why it has no symbols. */
  skipped: string | null;
}

/** A file that is new, or whose stamp does not vouch for its content. */
export interface Suspect {
  path: string;
  stamp: string;
  size: number;
  /** The hash in the index, if the file is there. */
  knownHash: string | undefined;
}

/** Larger files are data or generated, and one of them would take longer than a thousand others. */
export const MAX_FILE_BYTES = 2 ** 20;

export const workOf = ({ size }: Suspect) => (size > MAX_FILE_BYTES ? 0 : size);

/** The coarsest clock of a common file system. Within one tick, a second edit of the same size leaves no trace. */
const CLOCK_TICK_MS = 2000;
const UNTRUSTED = "";

export function storedFiles(db: Database): Map<string, StoredFile> {
  // One JSON text crosses from SQLite several times faster than thousands of rows.
  const row = db.get<{ files: string }>(
    "SELECT json_group_array(json_array(id, path, stamp, hash, skipped)) AS files FROM files",
  );
  const rows: [number, string, string, string, string | null][] = JSON.parse(row?.files ?? "[]");
  const files = new Map<string, StoredFile>();
  for (const row of rows) files.set(row[1], { id: row[0], path: row[1], stamp: row[2], hash: row[3], skipped: row[4] });
  return files;
}

export type Changes = ReturnType<typeof scan>;

/** Compares the listed files with the index, without reading any of them. */
export function scan(tree: Tree, { files: paths, mayHaveChanged }: Look, stored: ReadonlyMap<string, StoredFile>) {
  const now = Date.now();
  const suspects: Suspect[] = [];
  let present = 0;
  for (const path of paths) {
    const known = stored.get(path);
    if (known) present++;
    if (known && !mayHaveChanged(path)) continue;
    const { stamp, size } = stampOf(`${tree.root}/${path}`, now);
    if (stamp === UNTRUSTED || stamp !== known?.stamp) suspects.push({ path, stamp, size, knownHash: known?.hash });
  }
  const listed = present < stored.size ? new Set(paths) : undefined;
  const removed = listed ? [...stored.values()].filter(({ path }) => !listed.has(path)) : [];
  return { suspects, removed, bytes: suspects.reduce((sum, suspect) => sum + workOf(suspect), 0) };
}

function stampOf(file: string, now: number): { stamp: string; size: number } {
  try {
    const { size, mtimeMs, ctimeMs, ino } = statSync(file);
    const isRecent = Math.abs(now - ctimeMs) < CLOCK_TICK_MS || Math.abs(now - mtimeMs) < CLOCK_TICK_MS;
    return { size, stamp: isRecent ? UNTRUSTED : `${size} ${Math.floor(mtimeMs)} ${Math.floor(ctimeMs)} ${ino}` };
  } catch {
    // Reading it will fail too, and give the reason.
    return { size: 0, stamp: UNTRUSTED };
  }
}
