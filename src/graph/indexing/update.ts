import type { Database } from "../../store/database.js";
import type { Tree } from "../../workspace/tree.js";
import { loadInBatches } from "./batches.js";
import { optimizedIfMuch, withThriftyEngine } from "./engine.js";
import { affectsHttpLinks, filesAffectedBy, link, sourceOf, unlink, type Watching } from "./link.js";
import type { Changes, StoredFile } from "./scan.js";
import { HTTP_RESOLUTION } from "./schema.js";
import { Writer } from "./writer.js";

/**
 * Parses the files that have changed, and notes as unresolved those whose edges that may change. On an abort it ends
 * early, with the index sound. Returns how many it parsed.
 */
export function storeFiles(
  db: Database,
  tree: Tree,
  files: Map<string, StoredFile>,
  { suspects, removed, bytes }: Changes,
  { onProgress, signal }: Watching,
): Promise<number> {
  return withThriftyEngine(async () => {
    const writer = new Writer(db, files);
    for (const file of removed) writer.remove(file);
    let done = 0;
    let parsed = 0;
    await optimizedIfMuch(suspects.length, bytes, async () => {
      for await (const batch of loadInBatches(tree, suspects)) {
        writer.save(batch);
        done += batch.length;
        parsed += batch.filter(({ outcome }) => outcome === "parsed").length;
        onProgress?.(done, suspects.length, "Indexing");
        if (signal?.aborted) break;
      }
    });
    const affected = filesAffectedBy(db, writer.changed);
    unlink(db, affected);
    const hasHttpNews = writer.hasNewHttpSites || affectsHttpLinks(db, writer.changed);
    const unresolved = [...writer.unresolved, ...affected, ...(hasHttpNews ? [HTTP_RESOLUTION] : [])];
    db.run("INSERT OR IGNORE INTO unresolved SELECT value FROM json_each(?)", JSON.stringify(unresolved));
    return parsed;
  });
}

/** Works out the edges of the unresolved files, and returns how many those were. */
export function resolve(
  db: Database,
  tree: Tree,
  files: ReadonlyMap<string, StoredFile>,
  { bytes }: Changes,
  watching: Watching,
): Promise<number> {
  return withThriftyEngine(async () => {
    const rows = db.all<{ path: string }>("SELECT path FROM unresolved JOIN files ON id = file ORDER BY file");
    const paths = rows.map(({ path }) => path);
    if (paths.length > 0) await optimizedIfMuch(paths.length, bytes, () => link(db, tree, files, paths, watching));
    if (db.get("SELECT 1 FROM unresolved WHERE file = ?", HTTP_RESOLUTION)) {
      const { linkHttp } = await import("./link-http.js");
      await linkHttp(db, sourceOf(db, tree, files));
    }
    db.exec("DELETE FROM unresolved");
    return paths.length;
  });
}
