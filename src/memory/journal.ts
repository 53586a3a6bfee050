import { KeyholeError, messageOf } from "../errors.js";
import { stagedBlobs } from "../workspace/git.js";
import { watchIgnores } from "../workspace/listing.js";
import {
  canMake,
  type Entry,
  entryFor,
  type FileChange,
  isTorn,
  make,
  readNow,
  sameBytes,
  tidy,
  withMovedModes,
} from "./journal-files.js";
import { byFile, type FileHistory, without } from "./journal-net.js";
import { insertChange, markUndone, readEntries, type StoredEntry, storeEntry } from "./journal-tables.js";
import type { Memory } from "./memory.js";

export type { FileChange };

// Whatever changes the tree here needs the tree's lock, and must not be called inside a transaction: the journal
// has to be on disk before a file is touched.

/** Journals a change, then writes all of its files or none. It is on trial until it is kept or reverted. */
export function beginChange(memory: Memory, runId: string, changes: readonly FileChange[]): number {
  const stale = changes.find((change) => !canMake(memory.tree, change));
  if (stale) throw staleError(stale);
  const entries = withMovedModes(changes.map((change) => entryFor(memory.tree, change)));
  const findUnhidden = watchIgnores(memory.tree, pathsOf(changes));
  const id = write(memory, runId, entries);
  const unhidden = findUnhidden();
  if (unhidden === undefined) return id;
  revertChange(memory, id);
  throw new KeyholeError("refused", `That would stop ${unhidden} being ignored, so nothing was changed.`);
}

/** Journals what a command has already done to the tree. Like any change, it is on trial. */
export function adoptChange({ db, tree }: Memory, runId: string, changes: readonly Entry[]): number {
  return insertChange(db, runId, changes, stagedBlobs(tree.root, pathsOf(changes)));
}

/** Only updates the database, so it can join the transaction that commits a step. */
export function keepChange(memory: Memory, id: number): void {
  memory.db.run("UPDATE changes SET state = 'kept' WHERE id = ? AND state = 'trial'", id);
}

/**
 * Takes back a change that is on trial, and forgets it, unless it is to be the run's `best` attempt. What the user has
 * done to its files meanwhile stays. A file where that touches the change's own lines is `left`, with a warning.
 */
export function revertChange(
  memory: Memory,
  id: number,
  { best = false, warn = memory.warn } = {},
): { left: string[] } {
  const { db, tree } = memory;
  const entries = readEntries(db, "id = ? AND state = 'trial'", id);
  const left = new Set(entries.filter((entry) => !revertEntry(memory, entry)));
  for (const entry of entries) tidy(tree, entry);

  db.transaction(() => {
    if (left.size > 0) {
      db.run("UPDATE changes SET state = 'left' WHERE id = ?", id);
      markUndone(
        db,
        entries.filter((entry) => !left.has(entry)),
      );
    } else if (best && entries.length > 0) {
      makeBest(memory, id);
    } else {
      forgetTrial(memory, id);
    }
  });
  for (const { path } of left) warn(`An edit to ${path} could not be taken back: its lines have changed since.`);
  return { left: pathsOf([...left]) };
}

function revertEntry(memory: Memory, entry: StoredEntry): boolean {
  const now = readNow(memory.tree, entry);
  if (!now) return false;
  const { bytes, stuck } = without([entry], isTorn(memory.tree, entry, now.bytes) ? entry.after : now.bytes);
  if (stuck.length > 0) return false;
  if (sameBytes(bytes, now.bytes)) return true;
  // The journal has to hold both sides of every write, to mend one that is cut short.
  const latest = sameBytes(bytes, entry.before) ? entry : { ...entry, before: bytes, after: now.bytes };
  if (latest !== entry) storeEntry(memory.db, entry.changeId, latest, entry.staged);
  return make(memory.tree, { ...entry, before: now.bytes, after: bytes }) || revertEntry(memory, latest);
}

/**
 * The run's net change to each file as it was journalled, by path, leaving out what was undone. `since` is an earlier
 * `latestChange`.
 */
export function keptChanges(memory: Memory, runId: string, since = 0): FileChange[] {
  return netChanges(requireSound(liveEntries(memory, runId, since)));
}

/** The paths of `keptChanges`, which can be told even if the journal is damaged. */
export function keptPaths(memory: Memory, runId: string): string[] {
  const files = byFile(liveEntries(memory, runId, 0));
  return pathsOf(files.filter(({ entries }) => entries.some(isDamaged) || netChanges(entries).length > 0));
}

export interface PresentChange extends FileChange {
  /** Someone else has changed the run's own lines, so `after` has their work there too. */
  isTangled: boolean;
}

/**
 * What the tree holds of a run's changes now: `after` is the file as it is, and `before` the same without the run's
 * lines. A change that the user has stashed or reverted is not listed. One that could not be taken back is.
 */
export function presentChanges(memory: Memory, runId: string, since = 0): PresentChange[] {
  return presentOf(memory, liveEntries(memory, runId, since));
}

/** The same, for any entries. */
export function presentOf(memory: Memory, entries: StoredEntry[]): PresentChange[] {
  return byFile(requireSound(entries)).flatMap((file) => {
    const now = readNow(memory.tree, file);
    if (!now) return [];
    const { bytes, stuck } = without(file.entries, now.bytes, { force: true });
    const change = asFileChange({ ...file, before: bytes, after: now.bytes });
    return changesBytes(change) ? [{ ...change, isTangled: stuck.length > 0 }] : [];
  });
}

/** Marks the present, so that what a run changes from now on can be told apart. */
export function latestChange({ db }: Memory, runId: string): number {
  const sql = "SELECT max(number) AS mark FROM changes WHERE state IN ('kept', 'left') AND run_id = ?";
  return db.get<{ mark: number | null }>(sql, runId)?.mark ?? 0;
}

/** Takes back a run's changes since a mark, and remembers them as its best attempt. */
export function setAside(memory: Memory, runId: string, since: number): TakenBack {
  const entries = liveEntries(memory, runId, since);
  const attempt = netChanges(entries.filter((entry) => !entry.isDamaged));
  // Remembered first: after a kill between the two, there would be nothing left to remember.
  if (attempt.length > 0) memory.db.transaction(() => makeBest(memory, adoptChange(memory, runId, attempt)));
  return takeBack(memory, runId, entries);
}

export function bestAttempt({ db }: Memory, runId: string): FileChange[] {
  return requireSound(readEntries(db, "run_id = ? AND state = 'best'", runId)).map(asFileChange);
}

export interface TakenBack {
  restored: string[];
  /** The files that still hold some of the changes. */
  left: string[];
}

/** Takes back a run's changes, and leaves the user's lines in the same files. */
export function undoChanges(memory: Memory, runId: string, since = 0): TakenBack {
  return takeBack(memory, runId, liveEntries(memory, runId, since));
}

/**
 * Takes these entries out of the tree. That is itself a change on trial, so after a kill it has happened wholly or not
 * at all. `settle` ends the trial, in the transaction that marks the entries as undone.
 */
export function takeBack(
  memory: Memory,
  runId: string,
  entries: readonly StoredEntry[],
  settle: (trial: number, outcome: TakenBack) => void = (trial) => forgetTrial(memory, trial),
): TakenBack {
  const { db, tree } = memory;
  const files = byFile(entries).map((file) => reverseOf(memory, file));
  const reversed = files.filter(changesBytes);
  const outcome = {
    restored: pathsOf(reversed.filter(({ stuck }) => stuck.length === 0)),
    left: pathsOf(files.filter(({ stuck }) => stuck.length > 0)),
  };

  const trial = write(
    memory,
    runId,
    reversed.map((change) => entryFor(tree, change)),
  );
  for (const entry of entries.toReversed()) tidy(tree, entry);
  db.transaction(() => {
    for (const file of files) markUndone(db, file.entries.slice(file.stuck.length));
    settle(trial, outcome);
  });
  return outcome;
}

function reverseOf({ tree }: Memory, file: FileHistory) {
  const now = readNow(tree, file);
  const { bytes, stuck } = now ? without(file.entries, now.bytes) : { bytes: undefined, stuck: file.entries };
  return { ...file, before: now?.bytes, after: bytes, stuck };
}

/** The entries that a run has put in the tree since a mark, and has not taken back. */
export function liveEntries({ db }: Memory, runId: string, since = 0): StoredEntry[] {
  return readEntries(db, "run_id = ? AND state IN ('kept', 'left') AND number > ?", runId, since);
}

function write(memory: Memory, runId: string, entries: readonly Entry[]): number {
  const id = adoptChange(memory, runId, entries);
  const abandon = (unwritten: readonly Entry[]) => {
    markUndone(
      memory.db,
      unwritten.map(({ path }) => ({ changeId: id, path })),
    );
    revertChange(memory, id);
  };
  for (const [at, entry] of entries.entries()) {
    try {
      if (make(memory.tree, entry)) continue;
    } catch (cause) {
      abandon(entries.slice(at + 1));
      const why = `${entry.path} could not be written (${messageOf(cause)})`;
      throw new KeyholeError("refused", `${why}, so nothing was changed. Mend that and try again.`, { cause });
    }
    abandon(entries.slice(at));
    throw staleError(entry);
  }
  return id;
}

function makeBest({ db }: Memory, id: number): void {
  db.run("DELETE FROM changes WHERE state = 'best' AND run_id = (SELECT run_id FROM changes WHERE id = ?)", id);
  db.run("UPDATE changes SET state = 'best' WHERE id = ?", id);
}

function forgetTrial({ db }: Memory, id: number): void {
  db.run("DELETE FROM changes WHERE id = ? AND state = 'trial'", id);
}

function netChanges(entries: readonly StoredEntry[]): FileChange[] {
  return byFile(entries)
    .map((file) => asFileChange({ ...file, before: without(file.entries, file.after).bytes }))
    .filter(changesBytes);
}

function requireSound(entries: StoredEntry[]): StoredEntry[] {
  const damaged = entries.find(isDamaged);
  if (!damaged) return entries;
  throw new KeyholeError("refused", `The journal's copy of ${damaged.path} in run ${damaged.runId} is damaged.`);
}

function staleError({ path }: FileChange): KeyholeError {
  return new KeyholeError("refused", `${path} changed after it was read, so nothing was written. Try again.`);
}

function asFileChange({ path, before, after, mode }: FileChange): FileChange {
  return before && after ? { path, before, after } : { path, before, after, mode };
}

const changesBytes = ({ before, after }: FileChange) => !sameBytes(before, after);
const isDamaged = (entry: StoredEntry) => entry.isDamaged;
const pathsOf = (changes: readonly { path: string }[]) => changes.map(({ path }) => path);
