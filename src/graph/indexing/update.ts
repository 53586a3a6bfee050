import type { Database } from "../../store/database.js";
import type { Tree } from "../../workspace/tree.js";
import { loadInBatches } from "./batches.js";
import { optimizedIfMuch, withThriftyEngine } from "./engine.js";
import { affectsHttpLinks, filesAffectedBy, link, sourceOf, unlink } from "./link.js";
import type { StoredFile, Suspect } from "./scan.js";
import { Writer } from "./writer.js";

export interface RefreshOptions {
  /** Counts the files that have to be read. It is not called when there are none. */
  onProgress?(done: number, total: number): void;
  /** An aborted refresh leaves the index as it was. */
  signal?: AbortSignal;
}

/** Parses the files that have changed, then works out the edges that this may have changed. */
export function update(
  db: Database,
  tree: Tree,
  files: Map<string, StoredFile>,
  { suspects, removed }: { suspects: Suspect[]; removed: StoredFile[] },
  { onProgress, signal }: RefreshOptions,
): Promise<{ parsed: number; resolved: number }> {
  return withThriftyEngine(async () => {
    const writer = new Writer(db, files);
    for (const file of removed) writer.remove(file);
    const bytes = suspects.reduce((sum, { size }) => sum + size, 0);
    let done = 0;
    let parsed = 0;
    await optimizedIfMuch(suspects.length, bytes, async () => {
      for await (const batch of loadInBatches(tree, suspects)) {
        signal?.throwIfAborted();
        writer.save(batch);
        done += batch.length;
        parsed += batch.filter(({ outcome }) => outcome === "parsed").length;
        onProgress?.(done, suspects.length);
      }
    });
    const affected = filesAffectedBy(db, writer.changed);
    unlink(db, files, affected);
    const paths = [...writer.unresolved, ...affected];
    if (paths.length > 0) await optimizedIfMuch(paths.length, bytes, () => link(db, tree, files, paths, signal));
    if (writer.hasNewHttpSites || affectsHttpLinks(db, writer.changed)) {
      const { linkHttp } = await import("./link-http.js");
      await linkHttp(db, sourceOf(db, tree, files));
    }
    return { parsed, resolved: paths.length };
  });
}
