import type { Database } from "../../store/database.js";
import type { Skipped } from "../../workspace/listing.js";
import type { Tree } from "../../workspace/tree.js";
import { lookAtAll, type TreeWatcher } from "../../workspace/watch.js";
import type { IndexFile } from "./index-file.js";
import type { Watching } from "./link.js";
import { scan, storedFiles } from "./scan.js";

export interface RefreshOptions extends Watching {
  /** Another refresh has the index, or there is so much to do that edges will be stored after symbols and words. */
  onLong?(): void;
  /** Those symbols and words are in. */
  onWords?(): void;
  /** Knows which files need a look. */
  watcher?: TreeWatcher;
}

export interface IndexSummary {
  files: number;
  symbols: number;
  edges: number;
  /** Files parsed by this refresh. */
  parsed: number;
  skipped: Skipped[];
}

export interface Refreshed extends IndexSummary {
  /** Files whose edges this refresh worked out. */
  resolved: number;
}

/** Less than this is read in about a second. */
const LONG = { bytes: 1_500_000, unresolved: 500 };

// Most refreshes find no change, and need not pay for loading this.
const updating = () => import("./update.js");

/** Brings the index in line with the tree. */
export async function refreshIndex(index: IndexFile, tree: Tree, options: RefreshOptions): Promise<Refreshed> {
  const { signal, watcher } = options;
  const { isLong, changes, summary } = await index.write(async (db) => {
    const look = (await watcher?.look()) ?? lookAtAll(tree);
    const files = storedFiles(db);
    const changes = scan(tree, look, files);
    const isLong = changes.bytes > LONG.bytes || countUnresolved(db) > LONG.unresolved;
    if (isLong) options.onLong?.();
    const isChanged = changes.suspects.length + changes.removed.length > 0;
    const parsed = isChanged ? await (await updating()).storeFiles(db, tree, files, changes, options) : 0;
    if (!isLong) signal?.throwIfAborted();
    const resolved =
      isLong || countUnresolved(db) === 0 ? 0 : await (await updating()).resolve(db, tree, files, changes, { signal });

    const skipped = [...look.skipped];
    for (const { path, skipped: reason } of files.values()) if (reason !== null) skipped.push({ path, reason });
    skipped.sort((a, b) => (a.path < b.path ? -1 : 1));
    return { isLong, changes, summary: { ...totals(db), parsed, resolved, skipped } };
  }, options);
  if (!isLong) return summary;

  signal?.throwIfAborted();
  options.onWords?.();
  return index.write(async (db) => {
    const resolved = await (await updating()).resolve(db, tree, storedFiles(db), changes, options);
    return { ...summary, ...totals(db), resolved };
  }, options);
}

const countUnresolved = (db: Database) =>
  db.get<{ count: number }>("SELECT count(*) AS count FROM unresolved")?.count ?? 0;

/** Each symbol but a module is the target of one `contains` edge. */
function totals(db: Database): Pick<IndexSummary, "files" | "symbols" | "edges"> {
  const {
    files = 0,
    symbols = 0,
    edges = 0,
  } = db.get<Record<string, number>>(`
      SELECT count(*) AS files, total(symbols) AS symbols, (SELECT total(edges) FROM resolutions) AS edges
      FROM files WHERE skipped IS NULL`) ?? {};
  return { files, symbols, edges: edges + symbols - files };
}
