import { existsSync, lstatSync, rmdirSync, rmSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { ifPossible } from "../errors.js";
import { MOST_FILE_MB, type Owner, readBytes, stagingFile, writeAtomically } from "../workspace/files.js";
import { CLOSED_FOLDERS } from "../workspace/folders.js";
import { type Tree, treePath } from "../workspace/tree.js";

/** Undefined bytes mean that there is no such file. */
export interface FileChange {
  path: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** For a file that is made or removed. One that stays keeps its own. */
  mode?: number | undefined;
}

/** A change to one file, with all that it takes to put the file back. */
export interface Entry extends FileChange {
  owner?: Owner | undefined;
  /** The topmost folder that the change has to make. */
  newFolder?: string | undefined;
}

export function sameBytes(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}

/** Call it before the change is written. */
export function entryFor(tree: Tree, change: Entry): Entry {
  const old = statSync(join(tree.root, change.path), { throwIfNoEntry: false });
  return {
    ...change,
    ...(old && { mode: old.mode, owner: { uid: old.uid, gid: old.gid } }),
    newFolder: foldersOf(change.path).findLast((folder) => !existsSync(join(tree.root, folder))),
  };
}

/** A move is one file deleted and another made of its bytes, which has to get its mode and owner too. */
export function withMovedModes(entries: readonly Entry[]): Entry[] {
  return entries.map((entry) => {
    const source = !entry.before && entries.find(({ before, after }) => !after && sameBytes(before, entry.after));
    return source ? { ...entry, mode: source.mode, owner: source.owner } : entry;
  });
}

/** A changed file as it is now. Undefined if its path has become a link, a folder, a pipe, huge or unreadable. */
export function readNow(tree: Tree, { path, before, after }: FileChange): { bytes: Buffer | undefined } | undefined {
  const mostBytes = Math.max(before?.length ?? 0, after?.length ?? 0) + MOST_FILE_MB * 2 ** 20;
  return ifPossible(() => {
    if (!isDirect(tree, path)) return undefined;
    const stats = statSync(join(tree.root, path), { throwIfNoEntry: false });
    return !stats || (stats.isFile() && stats.size <= mostBytes) ? { bytes: readBytes(tree, path) } : undefined;
  });
}

/** Whether the file is exactly as the change expects to find it. */
export function canMake(tree: Tree, change: FileChange): boolean {
  const now = readNow(tree, change);
  return now !== undefined && sameBytes(now.bytes, change.before);
}

/** Makes a change, and returns true, unless the file is no longer as it expects. */
export function make(tree: Tree, entry: Entry): boolean {
  const { path, after, mode, owner } = entry;
  if (after) return writeAtomically(tree, path, after, { mode, owner, isStillWanted: () => canMake(tree, entry) });
  if (!canMake(tree, entry)) return false;
  rmSync(join(tree.root, path), { force: true });
  return true;
}

/** Whether these bytes come of a write in place, of the change or of its reverse, that was cut short. */
export function isTorn(tree: Tree, { path, before, after }: FileChange, bytes: Buffer | undefined): boolean {
  if (!before || !after || !bytes || !existsSync(stagingFile(tree, path))) return false;
  const isWrittenOver = (written: Buffer, old: Buffer) => {
    const end = bytes.findIndex((byte, at) => byte !== written[at]);
    return end < 0 || bytes.subarray(end).equals(old.subarray(end));
  };
  return isWrittenOver(after, before) || isWrittenOver(before, after);
}

/** Clears what a change leaves around its file: a write that a kill cut short, and its new folders if they are empty. */
export function tidy(tree: Tree, { path, newFolder }: Entry): void {
  const folders = foldersOf(path);
  // A folder that someone else has put a file in stays.
  ifPossible(() => {
    if (!isDirect(tree, path)) return;
    rmSync(stagingFile(tree, path), { force: true });
    for (const folder of folders.slice(0, folders.indexOf(newFolder ?? "") + 1)) {
      if (existsSync(join(tree.root, folder))) rmdirSync(join(tree.root, folder));
    }
  });
}

/** The policy passed the path when it was journalled, but a link may have appeared on it since. */
function isDirect(tree: Tree, path: string): boolean {
  const isLink = (part: string) => lstatSync(join(tree.root, part), { throwIfNoEntry: false })?.isSymbolicLink();
  const isClosed = path.split("/").some((part) => CLOSED_FOLDERS.includes(part.toLowerCase()));
  return treePath(tree, path) === path && !isClosed && ![path, ...foldersOf(path)].some(isLink);
}

/** Innermost first, without the root. */
function foldersOf(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." || folder === "/" ? [] : [folder, ...foldersOf(folder)];
}
