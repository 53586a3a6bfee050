// Journals what commands do to the tree. A snapshot says what each file was, and the sandbox's write log says which
// files the commands touched, so that what the user saves meanwhile is not taken for their doing.

import { existsSync, readFileSync, rmSync, type Stats, statSync, utimes, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { z } from "zod";
import { someOf } from "../lists.js";
import { type Author, readWriteLog } from "../workspace/sandbox/write-log.js";
import { isWatched, withWatch } from "../workspace/sandbox.js";
import {
  coveredFiles,
  isUnchanged,
  loadSnapshot,
  readCovered,
  rememberedBytes,
  type Snapshot,
  statFile,
  takeSnapshot,
} from "../workspace/snapshot.js";
import { makeSpares, rescueLost } from "../workspace/spares.js";
import { stateFile, type Tree } from "../workspace/tree.js";
import { adoptChange } from "./journal.js";
import type { Entry } from "./journal-files.js";
import type { Memory } from "./memory.js";

export interface SideEffects {
  /** On trial, until the caller keeps it or takes it back. */
  change?: { id: number; paths: string[]; files: Entry[] };
  /** For the user: files that changed meanwhile and cannot be taken back. */
  notices: string[];
}

/** On disk while commands run, so that the next writer can finish the job after a kill. */
const pendingSchema = z.object({ runId: z.string(), startedAt: z.number(), isTestRun: z.boolean() });
type Pending = z.infer<typeof pendingSchema>;

/** The write log is touched this often. After a kill its time says when the commands died. */
const HEARTBEAT_MS = 200;
/** File systems stamp files with a coarser clock than the process's. */
const CLOCK_SLACK_MS = 20;
/** Each costs a mount for every command. */
const MOST_PROTECTED_FILES = 200;

const pendingFile = (tree: Tree) => stateFile(tree, "snapshot", "pending.json");
const logFile = (tree: Tree) => stateFile(tree, "snapshot", "writes.log");

const writers = new WeakMap<
  Memory,
  { turn: Promise<unknown>; snapshot?: Snapshot; irreplaceable?: string[]; hasSpares?: boolean }
>();

/**
 * Runs commands, and journals what they changed, made or deleted in the tree as one change on trial. If `work` throws,
 * the change is left on trial. Calls take turns, and one inside another leaves the journalling to the outer.
 *
 * Where the sandbox cannot see who writes, a file that changes during a test run is taken to be the user's doing, and one
 * that changes during any other command to be the command's.
 */
export function journalled<Result>(
  memory: Memory,
  runId: string,
  work: () => Promise<Result>,
  { isTestRun = false } = {},
): Promise<SideEffects & { result: Result }> {
  if (isWatched()) return work().then((result) => ({ result, notices: [] }));
  const { tree } = memory;
  const writer = writers.get(memory) ?? { turn: Promise.resolve() };
  writers.set(memory, writer);

  const done = writer.turn.then(async () => {
    const snapshot = takeSnapshot(tree, writer.snapshot);
    writer.snapshot = snapshot;
    if (!isTestRun && !writer.hasSpares) {
      makeSpares(tree, snapshot);
      writer.hasSpares = true;
    }
    // Decided once, so that a command may remove a large file that an earlier one made.
    writer.irreplaceable ??= irreplaceableFiles(tree, snapshot);
    const [log, pending] = [logFile(tree), { runId, startedAt: Date.now(), isTestRun }];
    writeFileSync(log, "");
    writeFileSync(pendingFile(tree), JSON.stringify(pending));
    const heartbeat = setInterval(() => utimes(log, new Date(), new Date(), () => {}), HEARTBEAT_MS);
    const finish = () => {
      clearInterval(heartbeat);
      return adopt(memory, snapshot, pending, Infinity);
    };
    let result: Result;
    try {
      result = await withWatch({ log, irreplaceable: writer.irreplaceable }, work);
    } catch (error) {
      finish();
      throw error;
    }
    return { result, ...finish() };
  });
  writer.turn = done.catch(() => {});
  return done;
}

export const hasPendingEffects = ({ tree }: Memory) => existsSync(pendingFile(tree));

/** Whether this process has a snapshot that nothing needs any more, once its run is over. */
export const hasSpentSnapshot = (memory: Memory) => writers.has(memory) && !hasPendingEffects(memory);

/** Puts on trial what the commands of a killed Keyhole did, for recovery to take back. Returns notices for the user. */
export function recoverSideEffects(memory: Memory): string[] {
  const { tree, db } = memory;
  if (!existsSync(pendingFile(tree))) return [];
  const text = readFileSync(pendingFile(tree), "utf8");
  const { data: pending } = pendingSchema.safeParse(text.endsWith("}") && JSON.parse(text));
  const snapshot = loadSnapshot(tree);
  if (!pending || !existsSync(logFile(tree)) || !db.get("SELECT 1 FROM runs WHERE id = ?", pending.runId)) {
    rmSync(pendingFile(tree));
    return [];
  }
  return adopt(memory, snapshot, pending, statSync(logFile(tree)).mtimeMs + 2 * HEARTBEAT_MS).notices;
}

/** Programs are left out, since a build has to replace them. */
function irreplaceableFiles({ root }: Tree, snapshot: Snapshot): string[] {
  const files = [...snapshot].filter(([, { hash, mode }]) => hash === undefined && (mode & 0o111) === 0);
  return files.slice(-MOST_PROTECTED_FILES).map(([path]) => `${root}/${path}`);
}

function isEditedBy({ db }: Memory, runId: string, path: string): boolean {
  const sql = `SELECT 1 FROM changes JOIN change_files ON change_id = id
    WHERE run_id = ? AND path = ? AND state IN ('trial', 'kept') AND NOT undone`;
  return db.get(sql, runId, path) !== undefined;
}

function adopt(memory: Memory, snapshot: Snapshot, pending: Pending, endedAt: number): SideEffects {
  const { tree } = memory;
  const log = readWriteLog(logFile(tree));
  const authorOf = (path: string, now: Stats | undefined): Author => {
    const old = snapshot.get(path);
    const guess = !now || !pending.isTestRun ? "command" : old ? "shared" : "other";
    const author = log?.authorOf(`${tree.root}/${path}`, old?.mtimeMs ?? 0, now?.mtimeMs ?? 0) ?? guess;
    // The user is likeliest to save a file that the run has just edited, and a save that closely follows a command's
    // write cannot be told from it. A test script that rewrites such a file is a formatter, whose work may stay.
    const isInDoubt =
      now && (now.ctimeMs > endedAt || (pending.isTestRun && old && isEditedBy(memory, pending.runId, path)));
    return author === "command" && isInDoubt ? "shared" : author;
  };
  const isSuspect = (path: string) => log?.touches(`${tree.root}/${path}`) ?? true;
  const touched = (log?.isEmpty ? [] : changedFiles(tree, snapshot, pending.startedAt, isSuspect))
    .map(({ path, now }) => ({ path, now, author: authorOf(path, now) }))
    .filter(({ author }) => author !== "other");
  const oldBytes = rememberedBytes(
    tree,
    snapshot,
    touched.map(({ path }) => path),
  );
  const keptAt = (kind: string, path: string) =>
    stateFile(tree, "runs", pending.runId, `${kind}-${pending.startedAt}`, path);
  const keepCopy = (kind: string, path: string, bytes: Buffer) => {
    const file = keptAt(kind, path);
    writeFileSync(file, bytes);
    return file;
  };

  const files: Entry[] = [];
  const notices: string[] = [];
  // Test scripts routinely clear away their own last output, which is not worth keeping.
  const lost = log?.isEmpty || pending.isTestRun ? [] : rescueLost(tree, isSuspect, (path) => keptAt("ignored", path));
  if (lost.length > 0) {
    notices.push(
      `A command deleted or overwrote ignored files, which undo does not restore: ${someOf(lost)}. Their earlier contents are in ${keptAt("ignored", "")}.`,
    );
  }
  for (const { path, now, author } of touched) {
    const [old, before, after] = [snapshot.get(path), oldBytes.get(path), now && readCovered(tree, path, now)];
    if (before && after?.equals(before)) continue;
    if ((old && !before) || (now && !after) || author === "shared") {
      const why = author === "shared" ? "you may have saved it too" : "the journal cannot hold it";
      const copy = before ? ` Its earlier text is in ${keepCopy("before", path, before)}.` : "";
      notices.push(`${path} changed while a command ran, and will not be taken back: ${why}.${copy}`);
      continue;
    }
    // With no log this may hold a save of the user's, which has to outlast a revert.
    if (!log && after) keepCopy("after", path, after);
    const kept = old ? { mode: old.mode, owner: { uid: old.uid, gid: old.gid } } : { mode: now?.mode };
    files.push({
      path,
      before,
      after,
      ...kept,
      newFolder: old ? undefined : newFolderOf(tree, path, pending.startedAt),
    });
  }
  const id = files.length > 0 ? adoptChange(memory, pending.runId, files) : undefined;
  rmSync(pendingFile(tree), { force: true });
  return id === undefined ? { notices } : { change: { id, paths: files.map(({ path }) => path), files }, notices };
}

/** The files that may differ from the snapshot, each as it is now. */
function changedFiles(
  tree: Tree,
  snapshot: Snapshot,
  since: number,
  isSuspect: (path: string) => boolean,
): { path: string; now: Stats | undefined }[] {
  const old = [...snapshot].flatMap(([path, file]) => {
    if (!isSuspect(path)) return [];
    const now = statFile(tree, path);
    return now && isUnchanged(file, now) ? [] : [{ path, now, ino: file.ino }];
  });
  const movable = new Set(old.map(({ ino }) => ino));
  // An ignored file that was moved, or whose rule has gone, is listed anew. Taking that back would delete it.
  const isNew = (now: Stats) => isBornSince(now, since) || movable.has(now.ino);
  const made = coveredFiles(tree).flatMap((path) => {
    const now = snapshot.has(path) || !isSuspect(path) ? undefined : statFile(tree, path);
    return now && isNew(now) ? [{ path, now }] : [];
  });
  return [...old, ...made].sort((one, other) => (one.path < other.path ? -1 : 1));
}

/** The topmost folder that was made for a new file. It goes with the file, unless something else is in it. */
function newFolderOf(tree: Tree, path: string, since: number): string | undefined {
  const folder = posix.dirname(path);
  if (folder === "." || !isBornSince(statSync(join(tree.root, folder)), since)) return undefined;
  return newFolderOf(tree, folder, since) ?? folder;
}

const isBornSince = ({ birthtimeMs, ctimeMs }: Stats, time: number) =>
  (birthtimeMs || ctimeMs) >= time - CLOCK_SLACK_MS;
