import {
  closeSync,
  fchmodSync,
  fsyncSync,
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

/** The lines of `readSource` without their ends; none if the file cannot be read as text. */
export function readLines(tree: Tree, path: string): string[] {
  return readSource(tree, path)?.split(/\r?\n/) ?? [];
}

/** Where a write is staged. The name is fixed, so that recovery can clear what a kill left behind. */
export function stagingFile(tree: Tree, path: string): string {
  const file = join(tree.root, path);
  return join(dirname(file), `.${basename(file)}${STAGING_SUFFIX}`);
}

/** After a kill or a full disk the file is wholly old or wholly new. It keeps its mode unless one is given. */
export function writeAtomically(tree: Tree, path: string, bytes: Uint8Array, mode?: number): void {
  const file = join(tree.root, path);
  const staged = stagingFile(tree, path);
  const keptMode = mode ?? statSync(file, { throwIfNoEntry: false })?.mode;
  mkdirSync(dirname(file), { recursive: true });
  rmSync(staged, { force: true });
  try {
    const handle = openSync(staged, "wx");
    try {
      writeFileSync(handle, bytes);
      if (keptMode !== undefined) fchmodSync(handle, keptMode);
      fsyncSync(handle);
    } finally {
      closeSync(handle);
    }
    renameSync(staged, file);
  } finally {
    rmSync(staged, { force: true });
  }
}
