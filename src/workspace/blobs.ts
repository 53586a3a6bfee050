// The committed versions of a tree's files, for when a copy of them would cost too much.

import { readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { askGit, isBlob, outputOf } from "./git.js";
import type { Tree } from "./tree.js";

const COMMITTED = /100\d+ blob (\w+) +(\d+)\t([^\0]+)\0/g;
/** What git noted of a file when it last saw that the file matched its index. */
const STAGED = /^\d+ (\w+) 0\t([^\0]+)\0 {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n/gm;

/** Finds the blob in `HEAD` that has exactly a file's bytes. Git is never asked to compare, as that can run filters. */
export function committedFiles({ root }: Tree): { blobOf(path: string, stats: Stats): string | undefined } {
  const rows = (pattern: RegExp, ...args: string[]) => [...(askGit(root, ...args) ?? "").matchAll(pattern)];
  const committed = new Map(rows(COMMITTED, "ls-tree", "-rlz", "HEAD").map((row) => [row[3], row]));
  const staged = new Map(rows(STAGED, "ls-files", "-sz", "--debug").map((row) => [row[2], row]));
  const isAt = (milliseconds: number, seconds?: string, nanoseconds?: string) =>
    milliseconds === Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;

  return {
    blobOf(path, { size, ctimeMs, mtimeMs }) {
      const [, blob, blobSize] = committed.get(path) ?? [];
      // Line ends that git converts, and large files that it keeps elsewhere, show in the size.
      if (!blob || Number(blobSize) !== size) return undefined;
      const [, stagedBlob, , ...times] = staged.get(path) ?? [];
      // Times in whole seconds could hide a second change.
      const isVouchedFor =
        stagedBlob === blob &&
        times[1] !== "0" &&
        isAt(ctimeMs, times[0], times[1]) &&
        isAt(mtimeMs, times[2], times[3]);
      return isVouchedFor || hasBlobId(join(root, path), blob) ? blob : undefined;
    },
  };
}

function hasBlobId(file: string, id: string): boolean {
  try {
    return isBlob(readFileSync(file), id);
  } catch {
    return false;
  }
}

/** By id. One that git no longer has is left out. */
export function readBlobs({ root }: Tree, ids: readonly string[]): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  const output = ids.length > 0 ? outputOf(root, ["cat-file", "--batch"], `${ids.join("\n")}\n`) : undefined;
  for (let at = 0; output && at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [id = "", kind, size] = output.toString("latin1", at, start - 1).split(" ");
    if (kind === "blob") blobs.set(id, output.subarray(start, start + Number(size)));
    at = kind === "blob" ? start + Number(size) + 1 : start;
  }
  return blobs;
}
