import type { Database, Value } from "../../store/database.js";
import { BARE_OUTLINE, type SharedEntry } from "../facts/facts.js";
import { changedLookups, type Lookup, lookupOf, lookupsOfPresence, type Visible } from "../resolve/lookups.js";
import type { Loaded, Parsed } from "./load.js";
import type { StoredFile } from "./scan.js";
import { IDS_PER_FILE, idRange } from "./schema.js";

/** Brings the per-file tables up to date, and keeps account of what that may mean for edges. */
export class Writer {
  /** Files with new facts, whose edges are yet to be found. */
  readonly unresolved = new Set<number>();
  /** Lookups whose answers may have changed. */
  readonly changed = new Set<Lookup>();
  hasNewHttpSites = false;
  private readonly isFirstIndex: boolean;
  private readonly rows = new Map<string, Value[][]>();
  private lastId = 0;

  /** `files` is kept in step with the table. */
  constructor(
    private readonly db: Database,
    private readonly files: Map<string, StoredFile>,
  ) {
    this.isFirstIndex = files.size === 0;
    for (const { id } of files.values()) this.lastId = Math.max(this.lastId, id);
  }

  remove(file: StoredFile): void {
    this.retire(file.path, file, undefined);
    this.files.delete(file.path);
  }

  save(batch: Loaded[]): void {
    for (const loaded of batch) this.saveFile(loaded);
    for (const [table, rows] of this.rows) this.db.insert(table, rows);
    this.rows.clear();
  }

  private saveFile(loaded: Loaded): void {
    const { path, stamp, hash } = loaded;
    const old = this.files.get(path);
    if (loaded.outcome === "unchanged") {
      if (old?.stamp !== stamp) this.db.run("UPDATE files SET stamp = ? WHERE path = ?", stamp, path);
      return;
    }
    const parsed = loaded.outcome === "parsed" ? loaded : undefined;
    if (!this.isFirstIndex) this.retire(path, old, parsed);
    const id = old?.id ?? ++this.lastId;
    const skipped = loaded.outcome === "skipped" ? loaded.reason : null;
    this.files.set(path, { id, path, stamp, hash, skipped });
    this.queue("files", [id, path, stamp, hash, skipped, parsed?.symbols.length ?? 0]);
    if (parsed) this.saveContent(id, parsed);
  }

  private saveContent(file: number, { symbols, terms, facts, httpSites }: Parsed): void {
    const first = file * IDS_PER_FILE;
    for (const [index, { parent, name, lastName, kind, startLine, endLine, signature }] of symbols.entries()) {
      const parentId = parent < 0 ? null : first + parent;
      this.queue("symbols", [first + index, parentId, name, lastName, kind, startLine, endLine, signature]);
    }
    this.queue("terms", [file, terms]);
    if (httpSites) {
      this.queue("http_sites", [file, httpSites]);
      this.hasNewHttpSites = true;
    }
    if (!facts) return;
    this.queue("facts", [file, facts.outline, facts.shared, facts.references]);
    for (const [slot, chain] of JSON.parse(facts.shared) as SharedEntry[]) this.queue("shared", [slot, file, chain]);
    this.unresolved.add(file);
  }

  /** Clears away what the index held for a path, noting how its next version, if any, differs. */
  private retire(path: string, old: StoredFile | undefined, next: Parsed | undefined): void {
    const sql = "SELECT outline, shared FROM facts WHERE file = ?";
    const before = old?.skipped === null ? visibleIn(this.db.get(sql, old.id)) : undefined;
    const after = next && visibleIn(next.facts);
    const presence = !before === !after ? [] : lookupsOfPresence(path);
    for (const lookup of [lookupOf.content(path), ...presence, ...changedLookups(path, before, after)])
      this.changed.add(lookup);
    if (!old) return;

    this.db.run("DELETE FROM files WHERE id = ?", old.id);
    this.db.run("DELETE FROM symbols WHERE id BETWEEN ? AND ?", ...idRange(old.id));
    this.db.run("DELETE FROM edges WHERE source BETWEEN ? AND ?", ...idRange(old.id));
    for (const table of ["terms", "facts", "resolutions", "unresolved", "http_sites", "http_definitions"])
      this.db.run(`DELETE FROM ${table} WHERE file = ?`, old.id);
    for (const [slot] of before?.shared ?? [])
      this.db.run("DELETE FROM shared WHERE slot = ? AND file = ?", slot, old.id);
    this.retarget(old.id, before?.outline.keys ?? [], after?.outline.keys ?? []);
  }

  /** Edges into a file follow its symbols to their new ids, so the files that they come from need no resolving. */
  private retarget(file: number, oldKeys: string[], newKeys: string[]): void {
    const [first, last] = idRange(file);
    const firstMoved = oldKeys.findIndex((key, index) => key !== newKeys[index]);
    if (firstMoved < 0) return;
    const places = new Map(newKeys.map((key, index) => [key, first + index]));
    // Through negative ids, so that no edge lands on one that has yet to move.
    for (let index = firstMoved; index < oldKeys.length; index++) {
      const id = places.get(oldKeys[index] ?? "");
      if (id === undefined) this.db.run("DELETE FROM edges WHERE target = ?", first + index);
      else if (id !== first + index) this.db.run("UPDATE edges SET target = ? WHERE target = ?", -id, first + index);
    }
    this.db.run("UPDATE edges SET target = -target WHERE target BETWEEN ? AND ?", -last, -first);
  }

  private queue(table: string, row: Value[]): void {
    const rows = this.rows.get(table);
    if (rows) rows.push(row);
    else this.rows.set(table, [row]);
  }
}

function visibleIn(facts: { outline: string; shared: string } | undefined): Visible {
  if (!facts) return { outline: BARE_OUTLINE, shared: [] };
  return { outline: JSON.parse(facts.outline), shared: JSON.parse(facts.shared) };
}
