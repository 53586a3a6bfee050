import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../errors.js";
import { redact } from "../secrets.js";
import { decode } from "./encoding.js";
import { isNotebook, sourceText } from "./notebook.js";
import { holdsKey, isSecret } from "./secrets.js";
import type { Tree } from "./tree.js";

/** No model can work on a larger file, and each edit would put two copies of it in the journal. */
export const MOST_FILE_MB = 8;
/** Most of a large notebook is plots, which are never shown. */
const MOST_NOTEBOOK_MB = 128;
export const mostMbOf = (path: string): number => (isNotebook(path) ? MOST_NOTEBOOK_MB : MOST_FILE_MB);
export const STAGING_SUFFIX = ".keyhole-tmp";

// These take paths that the index listed or `allowPath` returned.

/** Undefined if there is no such file. */
export function readBytes(tree: Tree, path: string): Buffer | undefined {
  try {
    return readFileSync(join(tree.root, path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/**
 * Undefined if there is no such file, or it is not text. The same goes for a link, a device, a secret or a huge file:
 * some callers try a name such as `go.mod` unlisted, or one that was listed before the user changed the tree.
 */
export function readText(tree: Tree, path: string): string | undefined {
  if (isSecret(path) || !isPlainFile(join(tree.root, path))) return undefined;
  const bytes = readBytes(tree, path);
  return bytes && !holdsKey(path, bytes) ? decode(bytes)?.text : undefined;
}

function isPlainFile(file: string): boolean {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return stats?.isFile() === true && stats.size <= mostMbOf(file) * 2 ** 20;
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return false;
    throw error;
  }
}

/** As `readText`, but a notebook gives its script. This is the text that line numbers count in. */
export function readSource(tree: Tree, path: string): string | undefined {
  const text = readText(tree, path);
  return text && sourceText(path, text);
}

/** The lines of `readSource` without their ends, and with secrets masked; none if the file cannot be read as text. */
export function readLines(tree: Tree, path: string): string[] {
  const text = readSource(tree, path);
  return text === undefined ? [] : redact(text).split(/\r?\n/);
}

/** Where a write is staged. The name is fixed, so that recovery can clear what a kill left behind. */
export function stagingFile(tree: Tree, path: string): string {
  const file = join(tree.root, path);
  return join(dirname(file), `.${basename(file)}${STAGING_SUFFIX}`);
}

export interface Owner {
  uid: number;
  gid: number;
}

interface WriteOptions {
  /** These two are for a file that has to be made. One that exists keeps its own. */
  mode?: number | undefined;
  owner?: Owner | undefined;
  /** Asked at the last moment, since staging takes long enough for the user to save the file. */
  isStillWanted?(): boolean;
}

/**
 * After a kill or a full disk the file is wholly old or wholly new. Returns whether it was written.
 *
 * The exception is a file that a rename would part from its hard links or its owner. That is written in place, and
 * its staging file stays for as long as it may be torn.
 */
export function writeAtomically(tree: Tree, path: string, bytes: Uint8Array, options: WriteOptions = {}): boolean {
  const file = join(tree.root, path);
  const staged = stagingFile(tree, path);
  const old = statSync(file, { throwIfNoEntry: false });
  const { mode, owner } = old ? { mode: old.mode, owner: old } : options;
  mkdirSync(dirname(file), { recursive: true });
  rmSync(staged, { force: true });
  let mayBeTorn = false;
  try {
    const isInPlace = withOpen(staged, "wx", (handle) => {
      const hasOwner = !owner || giveTo(handle, owner);
      if (old && (old.nlink > 1 || !hasOwner)) return true;
      if (mode !== undefined) fchmodSync(handle, mode);
      fill(handle, bytes);
      return false;
    });
    if (options.isStillWanted?.() === false) return false;
    if (isInPlace) {
      withOpen(file, "r+", (handle) => {
        mayBeTorn = true;
        fill(handle, bytes);
        mayBeTorn = false;
      });
    } else {
      renameSync(staged, file);
    }
    return true;
  } finally {
    if (!mayBeTorn) rmSync(staged, { force: true });
  }
}

function withOpen<Result>(file: string, flags: string, work: (handle: number) => Result): Result {
  const handle = openSync(file, flags);
  try {
    return work(handle);
  } finally {
    closeSync(handle);
  }
}

function fill(handle: number, bytes: Uint8Array): void {
  writeFileSync(handle, bytes);
  ftruncateSync(handle, bytes.length);
  fsyncSync(handle);
}

/** Only root may give a file away. */
function giveTo(handle: number, { uid, gid }: Owner): boolean {
  const now = fstatSync(handle);
  try {
    if (now.uid !== uid || now.gid !== gid) fchownSync(handle, uid, gid);
    return true;
  } catch (error) {
    if (codeOf(error)) return false;
    throw error;
  }
}
