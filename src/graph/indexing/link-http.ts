import type { Database } from "../../store/database.js";
import type { Fields } from "../http/expression.js";
import { findLinks, type LoadingIndex } from "../http/links.js";
import { entryFor } from "../languages/table.js";
import { Catalog, type Source } from "../resolve/catalog.js";
import { lookupOf } from "../resolve/lookups.js";
import { saveResolution } from "./link.js";
import { HTTP_CODE, HTTP_RESOLUTION, IDS_PER_FILE, idRange } from "./schema.js";

/** Replaces all HTTP links. One route can change where any request leads, so they are worked out together. */
export async function linkHttp(db: Database, source: Source): Promise<void> {
  const index = indexOf(db, source);
  const files = db.all<{ path: string; sites: string }>(
    "SELECT path, sites FROM http_sites JOIN files ON id = file ORDER BY path",
  );
  for (const { path } of files) index.catalog.lookups.add(lookupOf.content(path));
  const links = await findLinks(
    files.map(({ path, sites }) => ({ path, sites: JSON.parse(sites) })),
    index,
  );

  const codes = new Map<string, [source: number, target: number, code: number]>();
  for (const { source, target, guessed } of links) {
    const key = `${source} ${target}`;
    if (!guessed || !codes.has(key)) codes.set(key, [source, target, HTTP_CODE + Number(guessed)]);
  }
  db.run("DELETE FROM edges WHERE source IN (SELECT source FROM http_links) AND code >= ?", HTTP_CODE);
  db.run("DELETE FROM http_links");
  db.insert("edges", [...codes.values()]);
  db.insert(
    "http_links",
    links.map(({ source, target, guessed, method, route }) => [source, target, Number(guessed), method, route]),
  );
  saveResolution(db, HTTP_RESOLUTION, codes.size, index.catalog.lookups);
}

function indexOf(db: Database, source: Source): LoadingIndex {
  const catalog = new Catalog(source);
  const missing = new Set<string>();
  const definitions = new Map<string, Fields>();
  const keys = new Map<string, string[]>();
  /** Ids and lines change with any edit, so whoever asks for them depends on the file's whole content. */
  const fileAt = (path: string) => {
    catalog.lookups.add(lookupOf.content(path));
    return (source.firstIds.get(path) ?? 0) / IDS_PER_FILE;
  };

  return {
    catalog,
    keysIn(path) {
      const known = keys.get(path) ?? (fileAt(path) ? source.outline(path)?.keys : undefined) ?? [];
      keys.set(path, known);
      return known;
    },
    symbol: (id) =>
      db.get("SELECT start_line AS startLine, end_line AS endLine, signature FROM symbols WHERE id = ?", id),
    symbolAround: ({ path, startLine, endLine }) =>
      db.get<{ id: number }>(
        "SELECT id FROM symbols WHERE id BETWEEN ? AND ? AND start_line <= ? AND end_line >= ? ORDER BY id DESC LIMIT 1",
        ...idRange(fileAt(path)),
        startLine,
        endLine,
      )?.id,
    definitions(path) {
      if (!definitions.has(path)) {
        const row = db.get<{ json: string }>(
          "SELECT definitions AS json FROM http_definitions WHERE file = ?",
          fileAt(path),
        );
        if (row) definitions.set(path, JSON.parse(row.json));
        else missing.add(path);
      }
      return definitions.get(path) ?? {};
    },
    async loadMissing() {
      for (const path of missing) {
        const { readDefinitions } = await import("../http/reading/sites.js");
        const language = entryFor(path);
        const read = language ? await readDefinitions({ path, text: source.text(path) ?? "", language }) : {};
        db.run("REPLACE INTO http_definitions VALUES (?, ?)", fileAt(path), JSON.stringify(read));
      }
      const hasLoaded = missing.size > 0;
      missing.clear();
      return hasLoaded;
    },
  };
}
