import type { Graph, IndexedFile } from "./graph.js";
import { IndexFile } from "./indexing/index-file.js";
import { IDS_PER_FILE, STORED_KINDS } from "./indexing/schema.js";

/** Imports are left out, or a re-export would count as a use. */
const USERS = `
  SELECT target, count(DISTINCT value) AS users
  FROM json_each(?) CROSS JOIN edges ON source BETWEEN value AND value + ${IDS_PER_FILE - 1}
  WHERE code % 2 = 0 AND code / 2 NOT IN (${STORED_KINDS.indexOf("imports")}, ${STORED_KINDS.indexOf("overrides")})
    AND target NOT BETWEEN value AND value + ${IDS_PER_FILE - 1}
  GROUP BY target`;

/** For each symbol, how many of these files use it by a resolved edge. Its own file does not count. */
export function usersAmong(graph: Graph, files: IndexedFile[]): Map<number, number> {
  const index = new IndexFile(graph.tree);
  try {
    const firstIds = JSON.stringify(files.map(({ firstSymbolId }) => firstSymbolId));
    const rows = index.reader.all<{ target: number; users: number }>(USERS, firstIds);
    return new Map(rows.map(({ target, users }) => [target, users]));
  } finally {
    index.close();
  }
}
