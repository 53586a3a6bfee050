import { KeyholeError } from "../errors.js";
import { asBuffer, type Blob, type Value } from "../store/database.js";
import type { Tree } from "../workspace/tree.js";
import { IndexFile, isDamage } from "./indexing/index-file.js";
import { type Refreshed, type RefreshOptions, refreshIndex } from "./indexing/refresh.js";
import { IDS_PER_FILE, idRange, STORED_KINDS } from "./indexing/schema.js";
import type { CodeSymbol, Edge, HttpLink } from "./symbol.js";
import { isTestPath } from "./test-paths.js";

export type { IndexSummary } from "./indexing/refresh.js";
export type { HttpLink, RefreshOptions };

/** A file's symbols have consecutive ids, in the order of `symbolsIn`. Between files, ids leave wide gaps. */
export interface IndexedFile {
  path: string;
  firstSymbolId: number;
  symbolCount: number;
}

const SYMBOLS = `
  SELECT symbols.id, path, name, kind, start_line AS startLine, end_line AS endLine, signature
  FROM symbols JOIN files ON files.id = symbols.id / ${IDS_PER_FILE}`;
const SYMBOLS_IN_FILE = `
  SELECT symbols.id, path, name, kind, start_line AS startLine, end_line AS endLine, signature
  FROM files JOIN symbols ON symbols.id BETWEEN files.id * ${IDS_PER_FILE} AND files.id * ${IDS_PER_FILE} + symbols - 1
  WHERE path = ?`;
const EDGES = `
  SELECT source, target, code, origin.path AS sourcePath, goal.path AS targetPath FROM edges
  JOIN files origin ON origin.id = source / ${IDS_PER_FILE} JOIN files goal ON goal.id = target / ${IDS_PER_FILE}`;

/** Imports are left out, or a re-export would count as a use. */
const USERS = `
  SELECT target, count(DISTINCT value) AS users
  FROM json_each(?) CROSS JOIN edges ON source BETWEEN value AND value + ${IDS_PER_FILE - 1}
  WHERE code % 2 = 0 AND code / 2 NOT IN (${STORED_KINDS.indexOf("imports")}, ${STORED_KINDS.indexOf("overrides")})
    AND target NOT BETWEEN value AND value + ${IDS_PER_FILE - 1}
  GROUP BY target`;

interface EdgeRow {
  source: number;
  target: number;
  code: number;
  sourcePath: string;
  targetPath: string;
}

/** Opens nothing until it is used. Call `refresh` before reading. */
export function openGraph(tree: Tree): Graph {
  return new Graph(tree);
}

/** The code graph of one working tree, as of the last refresh. */
export class Graph {
  /** Edges from outside the index, which every walk follows too. A refresh may change ids, and drops them. */
  learnedEdges: readonly Edge[] = [];
  private readonly index: IndexFile;
  private lastRefresh: Promise<unknown> = Promise.resolve();

  constructor(readonly tree: Tree) {
    this.index = new IndexFile(tree);
  }

  /** Brings the index up to date. Calls that overlap run one after the other. */
  refresh(options: RefreshOptions = {}): Promise<Refreshed> {
    const attempt = () => refreshIndex(this.index, this.tree, options);
    const refreshed = this.lastRefresh.then(attempt).catch((error) => {
      options.watcher?.doubt();
      if (!isDamage(error)) throw error;
      this.index.discard();
      return attempt();
    });
    this.lastRefresh = refreshed.then(
      () => {
        this.learnedEdges = [];
      },
      () => {},
    );
    return refreshed;
  }

  symbol(id: number): CodeSymbol | undefined {
    return this.read<CodeSymbol>(`${SYMBOLS} WHERE symbols.id = ?`, id)[0];
  }

  /** The module first, then the rest in source order. */
  symbolsIn(path: string): CodeSymbol[] {
    return this.read(`${SYMBOLS_IN_FILE} ORDER BY symbols.id`, path);
  }

  /** The innermost symbol on the line. */
  symbolAt(path: string, line: number): CodeSymbol | undefined {
    const sql = `${SYMBOLS_IN_FILE} AND ? BETWEEN start_line AND end_line ORDER BY symbols.id DESC LIMIT 1`;
    return this.read<CodeSymbol>(sql, path, line)[0];
  }

  /** By the last part of the name: `filter` for `QuerySet.filter`, and for a module its file's name. */
  symbolsNamed(lastName: string): CodeSymbol[] {
    return this.read(`${SYMBOLS} WHERE last_name = ? ORDER BY path, symbols.id`, lastName);
  }

  /** The last names that start with these letters, in order. */
  namesStarting(prefix: string, most: number): string[] {
    const sql =
      "SELECT DISTINCT last_name AS name FROM symbols WHERE last_name BETWEEN ? AND ? AND kind != 'section' ORDER BY 1 LIMIT ?";
    return this.read<{ name: string }>(sql, prefix, `${prefix}\uffff`, most).map(({ name }) => name);
  }

  edgesFrom(id: number): Edge[] {
    const [, last] = idRange(Math.floor(id / IDS_PER_FILE));
    const children = this.read<{ id: number }>(
      "SELECT id FROM symbols WHERE id BETWEEN ? AND ? AND parent = ?",
      id,
      last,
      id,
    );
    const stored = this.read<EdgeRow>(`${EDGES} WHERE source = ? ORDER BY targetPath, target, code`, id);
    const learned = this.learnedEdges.filter(({ source }) => source === id);
    return [...children.map((child) => contains(id, child.id)), ...stored.flatMap(edgesOf), ...learned];
  }

  edgesTo(id: number): Edge[] {
    const parents = this.read<{ parent: number }>("SELECT parent FROM symbols WHERE id = ? AND parent IS NOT NULL", id);
    const stored = this.read<EdgeRow>(`${EDGES} WHERE target = ? ORDER BY sourcePath, source, code`, id);
    const learned = this.learnedEdges.filter(({ target }) => target === id);
    return [...parents.map(({ parent }) => contains(parent, id)), ...stored.flatMap(edgesOf), ...learned];
  }

  /** The methods that directly override this one. It spares reading all the callers of a much-used method. */
  overridersOf(id: number): number[] {
    const sql = `${EDGES} WHERE target = ? AND code = ? ORDER BY sourcePath, source`;
    return this.read<EdgeRow>(sql, id, 2 * STORED_KINDS.indexOf("overrides")).map(({ source }) => source);
  }

  /** Sorted by route and method, then by the paths of both ends. */
  httpLinks(): HttpLink[] {
    return this.read<Omit<HttpLink, "guessed"> & { guessed: number }>(`
      SELECT source, target, guessed, method, route FROM http_links
      JOIN files origin ON origin.id = source / ${IDS_PER_FILE} JOIN files goal ON goal.id = target / ${IDS_PER_FILE}
      ORDER BY route, method, origin.path, source, goal.path, target`).map((row) => ({
      ...row,
      guessed: row.guessed === 1,
    }));
  }

  /** How many stored edges lead to each of these symbols; for a module, that is its importers. */
  countUses(ids: readonly number[]): Map<number, number> {
    const sql =
      "SELECT target, COUNT(*) AS uses FROM edges WHERE target IN (SELECT value FROM json_each(?)) GROUP BY target";
    return new Map(
      this.read<{ target: number; uses: number }>(sql, JSON.stringify(ids)).map((row) => [row.target, row.uses]),
    );
  }

  /** For each symbol, how many of these files use it by a resolved edge. Its own file does not count. */
  usersAmong(files: readonly IndexedFile[]): Map<number, number> {
    const firstIds = JSON.stringify(files.map(({ firstSymbolId }) => firstSymbolId));
    return new Map(this.read<{ target: number; users: number }>(USERS, firstIds).map((row) => [row.target, row.users]));
  }

  /** What each of these symbols uses, in one query. */
  targetsOf(ids: readonly number[]): Map<number, number[]> {
    const sql = `SELECT source, json_group_array(DISTINCT target) AS targets FROM edges
      WHERE source IN (SELECT value FROM json_each(?)) GROUP BY source`;
    const rows = this.read<{ source: number; targets: string }>(sql, JSON.stringify(ids));
    return new Map(rows.map(({ source, targets }) => [source, JSON.parse(targets)]));
  }

  /** Sorted by path. */
  files(): IndexedFile[] {
    return this.read(`
      SELECT path, id * ${IDS_PER_FILE} AS firstSymbolId, symbols AS symbolCount
      FROM files WHERE skipped IS NULL ORDER BY path`);
  }

  pathsStarting(prefix: string): string[] {
    const sql = "SELECT path FROM files WHERE path BETWEEN ? AND ? AND skipped IS NULL";
    return this.read<{ path: string }>(sql, prefix, `${prefix}\uffff`).map(({ path }) => path);
  }

  /** Why a file that is listed has no symbols. */
  whySkipped(path: string): string | undefined {
    return (
      this.read<{ skipped: string | null }>("SELECT skipped FROM files WHERE path = ?", path)[0]?.skipped ?? undefined
    );
  }

  /** Each file's search terms, as `packTerms` made them, sorted by path. */
  termBlocks(): { path: string; firstSymbolId: number; block: Uint8Array }[] {
    const sql = `SELECT path, id * ${IDS_PER_FILE} AS firstSymbolId, block FROM files CROSS JOIN terms ON file = id ORDER BY path`;
    return this.read<{ path: string; firstSymbolId: number; block: Blob }>(sql).map((row) => ({
      ...row,
      block: asBuffer(row.block),
    }));
  }

  close(): void {
    this.index.close();
  }

  private read<Row>(sql: string, ...values: Value[]): Row[] {
    try {
      return this.index.reader.all<Row>(sql, ...values);
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.index.discard();
      throw new KeyholeError(
        "refused",
        "The index was damaged and has been removed. Try again, and it will be rebuilt.",
        { cause: error },
      );
    }
  }
}

const contains = (source: number, target: number): Edge => ({ source, target, kind: "contains", guessed: false });

/** A test that runs code outside the tests also has a `tests` edge to it. */
function edgesOf({ source, target, code, sourcePath, targetPath }: EdgeRow): Edge[] {
  const edge: Edge = { source, target, kind: STORED_KINDS[code >> 1] ?? "references", guessed: code % 2 === 1 };
  const runs = edge.kind === "calls" || edge.kind === "instantiates" || edge.kind === "http";
  return runs && isTestPath(sourcePath) && !isTestPath(targetPath) ? [edge, { ...edge, kind: "tests" }] : [edge];
}
