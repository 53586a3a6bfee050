import {
  closeSync,
  fchmodSync,
  fsyncSync,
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
import type { Tree } from "./tree.js";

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

/** Undefined if there is no such file, or it is not text. */
export function readText(tree: Tree, path: string): string | undefined {
  const bytes = readBytes(tree, path);
  return bytes && decode(bytes)?.text;
}

/** A file's lines without their ends; none if it cannot be read as text. */
export function readLines(tree: Tree, path: string): string[] {
  return readText(tree, path)?.split(/\r?\n/) ?? [];
}

/** Where a write is staged. The name is fixed, so that recovery can clear what a kill left behind. */
export function stagingFile(tree: Tree, path: string): string {
  const file = join(tree.root, path);
  return join(dirname(file), `.${basename(file)}.keyhole-tmp`);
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
