import type { Database } from "../../store/database.js";
import { listFiles, type Skipped } from "../../workspace/listing.js";
import type { Tree } from "../../workspace/tree.js";
import { scan, storedFiles } from "./scan.js";
import type { RefreshOptions } from "./update.js";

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

/** Brings the index in line with the tree. The caller holds the transaction. */
export async function refreshIndex(db: Database, tree: Tree, options: RefreshOptions): Promise<Refreshed> {
  const listing = listFiles(tree);
  const files = storedFiles(db);
  const { suspects, removed } = scan(tree, listing.files, files);
  let work = { parsed: 0, resolved: 0 };
  if (suspects.length + removed.length > 0) {
    // Most refreshes find no change, and need not pay for loading this.
    const { update } = await import("./update.js");
    work = await update(db, tree, files, { suspects, removed }, options);
  }

  const skipped = [...listing.skipped];
  for (const { path, skipped: reason } of files.values()) if (reason !== null) skipped.push({ path, reason });
  return { ...totals(db), ...work, skipped: skipped.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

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
