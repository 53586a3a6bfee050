import { KeyholeError } from "../errors.js";
import type { Memory } from "./memory.js";

/** A `cause` is a root cause, an `error` what was tried and failed, and a `link` joins its two anchors. */
export const ENTRY_KINDS = [
  "note",
  "decision",
  "finding",
  "cause",
  "error",
  "fix",
  "link",
  "plan",
  "todo",
  "summary",
] as const;

export type EntryKind = (typeof ENTRY_KINDS)[number];

/** Ties an entry to a symbol in a way that outlives the index. The hash is of the symbol's text at the time. */
export interface Anchor {
  path: string;
  name: string;
  hash: string;
}

export interface NewEntry {
  kind: EntryKind;
  text: string;
  anchors: Anchor[];
}

/** One thing that Keyhole has learned about a tree. */
export interface Entry extends NewEntry {
  id: number;
  /** Null for one that the user added. */
  runId: string | null;
  createdAt: string;
}

const ENTRIES = `
  SELECT id, kind, text, run_id AS runId, created_at AS createdAt, (
    SELECT json_group_array(json_object('path', path, 'name', name, 'hash', hash))
    FROM (SELECT * FROM anchors WHERE entry_id = id ORDER BY place)
  ) AS anchors FROM entries`;

/** Stores an entry and returns its id. One that says the same of the same symbols gives way to it. */
export function remember(memory: Memory, runId: string | null, { kind, text, anchors }: NewEntry): number {
  const { db } = memory;
  const places = (tied: Anchor[]) => JSON.stringify(tied.map(({ path, name }) => [path, name]));
  return db.transaction(() => {
    for (const old of readEntries(memory, "kind = ? AND text = ?", kind, text)) {
      if (places(old.anchors) === places(anchors)) db.run("DELETE FROM entries WHERE id = ?", old.id);
    }
    const sql = "INSERT INTO entries (kind, text, run_id, created_at) VALUES (?, ?, ?, ?)";
    const id = db.run(sql, kind, text, runId, new Date().toISOString()).lastId;
    db.insert(
      "anchors",
      anchors.map(({ path, name, hash }, place) => [id, place, path, name, hash]),
    );
    return id;
  });
}

/** Newest first. */
export function listEntries(memory: Memory, kinds: readonly EntryKind[] = ENTRY_KINDS): Entry[] {
  return readEntries(memory, "kind IN (SELECT value FROM json_each(?))", JSON.stringify(kinds));
}

/** Forgets all of these entries or, if one does not exist, none. */
export function forget({ db }: Memory, ids: readonly number[]): void {
  db.transaction(() => {
    for (const id of new Set(ids)) {
      if (db.run("DELETE FROM entries WHERE id = ?", id).changes > 0) continue;
      throw new KeyholeError("input", `There is no entry ${id}. \`keyhole memory list\` shows their numbers.`);
    }
  });
}

function readEntries({ db }: Memory, where: string, ...values: string[]): Entry[] {
  return db
    .all<Omit<Entry, "anchors"> & { anchors: string }>(
      `${ENTRIES} WHERE ${where} ORDER BY created_at DESC, id DESC`,
      ...values,
    )
    .map((row) => ({ ...row, anchors: JSON.parse(row.anchors) }));
}
