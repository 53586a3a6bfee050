import type { Database } from "../../store/database.js";
import { listFiles, type Skipped } from "../../workspace/listing.js";
import type { Tree } from "../../workspace/tree.js";
import { type StoredFile, type Suspect, scan, storedFiles } from "./scan.js";

export interface RefreshOptions {
  /** Counts the files that have to be read. It is not called when there are none. */
  onProgress?(done: number, total: number): void;
  /** An aborted refresh leaves the index as it was. */
  signal?: AbortSignal;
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

/** Brings the index in line with the tree. The caller holds the transaction. */
export async function refreshIndex(db: Database, tree: Tree, options: RefreshOptions): Promise<Refreshed> {
  const listing = listFiles(tree);
  const files = storedFiles(db);
  const { suspects, removed } = scan(tree, listing.files, files);
  const isCurrent = suspects.length + removed.length === 0;
  const work = isCurrent ? { parsed: 0, resolved: 0 } : await update(db, tree, files, { suspects, removed }, options);

  const skipped = [...listing.skipped];
  for (const { path, skipped: reason } of files.values()) if (reason !== null) skipped.push({ path, reason });
  return { ...totals(db), ...work, skipped: skipped.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

async function update(
  db: Database,
  tree: Tree,
  files: Map<string, StoredFile>,
  { suspects, removed }: { suspects: Suspect[]; removed: StoredFile[] },
  { onProgress, signal }: RefreshOptions,
): Promise<{ parsed: number; resolved: number }> {
  // Most refreshes find no change, and need not pay for loading these.
  const [{ Writer }, { loadInBatches }, { affectsHttpLinks, filesAffectedBy, link, sourceOf }] = await Promise.all([
    import("./writer.js"),
    import("./batches.js"),
    import("./link.js"),
  ]);
  const writer = new Writer(db, files);
  for (const file of removed) writer.remove(file);
  let done = 0;
  let parsed = 0;
  for await (const batch of loadInBatches(tree, suspects)) {
    signal?.throwIfAborted();
    writer.save(batch);
    done += batch.length;
    parsed += batch.filter(({ outcome }) => outcome === "parsed").length;
    onProgress?.(done, suspects.length);
  }
  const paths = [...writer.unresolved, ...filesAffectedBy(db, writer.changed)];
  if (paths.length > 0) await link(db, tree, files, paths, signal);
  if (writer.hasNewHttpSites || affectsHttpLinks(db, writer.changed)) {
    const { linkHttp } = await import("./link-http.js");
    await linkHttp(db, sourceOf(db, tree, files));
  }
  return { parsed, resolved: paths.length };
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
