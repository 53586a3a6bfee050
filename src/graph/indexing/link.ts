import { setImmediate as breathe } from "node:timers/promises";
import { asBuffer, type Blob, type Database, type Value } from "../../store/database.js";
import { readSource } from "../../workspace/files.js";
import type { Tree } from "../../workspace/tree.js";
import { BARE_OUTLINE } from "../facts/facts.js";
import { entryFor } from "../languages/table.js";
import { Catalog, type Source } from "../resolve/catalog.js";
import { resolveFile } from "../resolve/edges.js";
import type { Lookup } from "../resolve/lookups.js";
import { memoize } from "../resolve/memo.js";
import type { StoredFile } from "./scan.js";
import { HTTP_CODE, HTTP_RESOLUTION, IDS_PER_FILE, idRange, STORED_KINDS } from "./schema.js";

/** Who follows a refresh, and may stop it. */
export interface Watching {
  /** Counts the files that have to be read, if any, and in a long refresh then those whose edges are worked out. */
  onProgress?(done: number, total: number, stage: "Indexing" | "Linking"): void;
  /** An aborted refresh leaves the index as it was. A long one keeps the files that it has read, for the next. */
  signal?: AbortSignal;
}

const FILES_PER_BATCH = 100;
const FILES_PER_SCAN = 1000;

/** The files whose last resolution made one of these lookups. */
export function filesAffectedBy(db: Database, changed: ReadonlySet<Lookup>): number[] {
  const affected: number[] = [];
  const sql = `SELECT file, lookups FROM resolutions WHERE file > ? ORDER BY file LIMIT ${FILES_PER_SCAN}`;
  for (let after = changed.size > 0 ? 0 : undefined; after !== undefined; ) {
    const rows = db.all<{ file: number; lookups: Blob }>(sql, after);
    for (const { file, lookups } of rows) if (includesAny(lookups, changed)) affected.push(file);
    after = rows.at(-1)?.file as number | undefined;
  }
  return affected;
}

export function affectsHttpLinks(db: Database, changed: ReadonlySet<Lookup>): boolean {
  const row = db.get<{ lookups: Blob }>("SELECT lookups FROM resolutions WHERE file = ?", HTTP_RESOLUTION);
  return row !== undefined && includesAny(row.lookups, changed);
}

function includesAny(lookups: Blob, changed: ReadonlySet<Lookup>): boolean {
  // Copied, because a view needs its bytes aligned.
  return new Int32Array(new Uint8Array(asBuffer(lookups)).buffer).some((lookup) => changed.has(lookup));
}

export function saveResolution(db: Database, file: number, edges: number, lookups: Set<Lookup>): void {
  db.run("REPLACE INTO resolutions VALUES (?, ?, ?)", file, edges, new Uint8Array(new Int32Array([...lookups]).buffer));
}

/** Removes the edges out of these files, but for their HTTP links. */
export function unlink(db: Database, files: readonly number[]): void {
  for (const file of files)
    db.run("DELETE FROM edges WHERE source BETWEEN ? AND ? AND code < ?", ...idRange(file), HTTP_CODE);
}

/** Adds the edges out of these files, which must have none but HTTP links. */
export async function link(
  db: Database,
  tree: Tree,
  files: ReadonlyMap<string, StoredFile>,
  paths: string[],
  { onProgress, signal }: Watching,
): Promise<void> {
  const catalog = new Catalog(sourceOf(db, tree, files));
  for (let start = 0; start < paths.length; start += FILES_PER_BATCH) {
    const edgeRows: Value[][] = [];
    for (const path of paths.slice(start, start + FILES_PER_BATCH)) {
      const file = files.get(path)?.id;
      const language = await entryFor(path)?.load();
      if (file === undefined || !language) continue;
      const facts = db.get<{ refs: string }>("SELECT refs FROM facts WHERE file = ?", file);
      const { edges, lookups } = resolveFile(catalog, language, path, JSON.parse(facts?.refs ?? "[]"));
      for (const { source, target, kind, guessed } of edges) {
        edgeRows.push([source, target, 2 * STORED_KINDS.indexOf(kind) + Number(guessed)]);
      }
      saveResolution(db, file, edges.length, lookups);
    }
    db.insert("edges", edgeRows);
    onProgress?.(Math.min(start + FILES_PER_BATCH, paths.length), paths.length, "Linking");
    await breathe();
    signal?.throwIfAborted();
  }
}

export function sourceOf(db: Database, tree: Tree, files: ReadonlyMap<string, StoredFile>): Source {
  const firstIds = new Map<string, number>();
  for (const { path, id, skipped } of files.values()) if (skipped === null) firstIds.set(path, id * IDS_PER_FILE);
  // Most questions go to a table that the language never fills, as that of extensions in Python.
  const isFilled = memoize(true, (space: string) =>
    Boolean(db.get("SELECT 1 FROM shared WHERE slot > ? AND slot < ? LIMIT 1", space, `${space}!`)),
  );
  const sharedSql = "SELECT path, chain FROM shared JOIN files ON id = file WHERE slot = ? ORDER BY path, chain";
  return {
    firstIds,
    outline(path) {
      const row = db.get<{ outline: string }>("SELECT outline FROM facts WHERE file = ?", files.get(path)?.id ?? null);
      return row ? JSON.parse(row.outline) : BARE_OUTLINE;
    },
    shared: (slot) => (isFilled(slot.slice(0, slot.lastIndexOf(" "))) ? db.all(sharedSql, slot) : []),
    text: (path) => readSource(tree, path),
  };
}
