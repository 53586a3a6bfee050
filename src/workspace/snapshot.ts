// A record of the tree's files as they are before a command, cheap enough to take hundreds of times in a run. A file is
// read only when its size or times have changed, and not at all if git has the same bytes.

import { createHash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { ifPossible } from "../errors.js";
import { committedFiles, readBlobs } from "./blobs.js";
import { withoutDroppings } from "./droppings.js";
import { listFiles } from "./listing.js";
import { isRacy, liveListing } from "./live-listing.js";
import { holdsKey } from "./secrets.js";
import { stateFile, type Tree } from "./tree.js";

/** The journal holds whole files in SQLite. */
const MOST_FILE_BYTES = 32 * 2 ** 20;
/** Of the copies of files that git does not have. */
const MOST_COPIED_BYTES = 512 * 2 ** 20;

export type Stamp = Pick<Stats, "ino" | "size" | "mode" | "uid" | "gid" | "mtimeMs" | "ctimeMs">;

export interface Remembered extends Stamp {
  /** Undefined if the bytes were not kept: there are too many of them, or they are a key or cannot be read. */
  hash: string | undefined;
  isInGit: boolean;
  /** It was read so soon after a change that another could follow and leave its times the same. */
  isRacy: boolean;
}

export type Snapshot = ReadonlyMap<string, Remembered>;

const { number, boolean } = z;
const storedSchema = z.array(
  z.tuple([
    z.string(),
    z.object({
      ...{
        ino: number(),
        size: number(),
        mode: number(),
        uid: number(),
        gid: number(),
        mtimeMs: number(),
        ctimeMs: number(),
      },
      ...{ hash: z.hex().or(z.undefined()), isInGit: boolean(), isRacy: boolean() },
    }),
  ]),
);

const manifestFile = (tree: Tree) => stateFile(tree, "snapshot", "files.json");
const copiesFolder = (tree: Tree) => join(stateFile(tree, "snapshot", "copies", "any"), "..");
const hashOf = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

const manifestStamps = new WeakMap<Snapshot, number | undefined>();
const manifestStamp = (tree: Tree) => statSync(manifestFile(tree), { throwIfNoEntry: false })?.ctimeMs;

const listings = new WeakMap<Tree, () => string[]>();

/** The files that a snapshot covers. */
export function coveredFiles(tree: Tree): string[] {
  const listing = listings.get(tree) ?? liveListing(tree, () => withoutDroppings(listFiles(tree).files));
  listings.set(tree, listing);
  return listing();
}

/** Takes a snapshot, and stores it so that it outlasts a kill. `last` saves work, and is no longer valid afterwards. */
export function takeSnapshot(tree: Tree, last?: Snapshot): Snapshot {
  // Between two commands of a question the tree is not locked, and another run may have taken away its copies.
  const previous = last && manifestStamps.get(last) === manifestStamp(tree) ? last : undefined;
  const startedAt = Date.now();
  const snapshot = new Map<string, Remembered>();
  const changed: [string, Stats][] = [];
  for (const path of coveredFiles(tree)) {
    const [stats, old] = [statFile(tree, path), previous?.get(path)];
    if (stats && old && isUnchanged(old, stats)) snapshot.set(path, old);
    else if (stats) changed.push([path, stats]);
  }
  if (previous && changed.length === 0 && snapshot.size === previous.size) return previous;

  // Asking git costs more than copying a few files.
  const committed = changed.length > 50 ? committedFiles(tree) : undefined;
  const copies = copiesFolder(tree);
  let room = [...snapshot.values()].reduce(
    (left, file) => left - (file.hash && !file.isInGit ? file.size : 0),
    MOST_COPIED_BYTES,
  );
  for (const [path, stats] of changed.sort(([, one], [, other]) => one.size - other.size)) {
    const { ino, size, mode, uid, gid, mtimeMs, ctimeMs } = stats;
    const blob = size <= MOST_FILE_BYTES ? committed?.blobOf(path, stats) : undefined;
    const hash = blob ?? (size <= room ? copy(readCovered(tree, path, stats), copies) : undefined);
    if (hash && !blob) room -= size;
    snapshot.set(path, {
      ino,
      size,
      mode,
      uid,
      gid,
      mtimeMs,
      ctimeMs,
      hash,
      isInGit: blob !== undefined,
      isRacy: isRacy(ctimeMs, startedAt),
    });
  }
  writeWhole(manifestFile(tree), JSON.stringify([...snapshot]));
  manifestStamps.set(snapshot, manifestStamp(tree));
  const needed = new Set([...snapshot.values()].map(({ hash }) => hash));
  for (const name of readdirSync(copies)) if (!needed.has(name)) rmSync(join(copies, name), { force: true });
  return snapshot;
}

/** The copies are whole files, with any key that is written in them, so none is kept longer than a run needs it. */
export function dropSnapshot(tree: Tree): void {
  rmSync(manifestFile(tree), { force: true });
  rmSync(copiesFolder(tree), { recursive: true, force: true });
}

/** The snapshot that was last taken; empty if it is missing or damaged. */
export function loadSnapshot(tree: Tree): Snapshot {
  try {
    return new Map(storedSchema.parse(JSON.parse(readFileSync(manifestFile(tree), "utf8"))));
  } catch {
    return new Map();
  }
}

/** The bytes that these files had. One whose bytes were not kept, or have been damaged, is left out. */
export function rememberedBytes(tree: Tree, snapshot: Snapshot, paths: readonly string[]): Map<string, Buffer> {
  const files = paths.map((path) => ({ path, ...snapshot.get(path) }));
  const blobs = readBlobs(
    tree,
    files.flatMap(({ hash, isInGit }) => (hash && isInGit ? hash : [])),
  );
  const copies = copiesFolder(tree);
  const fromCopy = (hash: string) => {
    const bytes = existsSync(join(copies, hash)) ? readFileSync(join(copies, hash)) : undefined;
    return bytes && hashOf(bytes) === hash ? bytes : undefined;
  };
  return new Map(
    files.flatMap(({ path, hash, isInGit }) => {
      const bytes = hash && (isInGit ? blobs.get(hash) : fromCopy(hash));
      return bytes ? [[path, bytes] as const] : [];
    }),
  );
}

/** Undefined unless it is a plain file. */
export const statFile = (tree: Tree, path: string) => statPlain(`${tree.root}/${path}`);

/** The same, for an absolute path. */
export function statPlain(file: string): Stats | undefined {
  const stats = ifPossible(() => lstatSync(file, { throwIfNoEntry: false }));
  return stats?.isFile() ? stats : undefined;
}

export function isUnchanged(old: Remembered, now: Stamp): boolean {
  return (
    !old.isRacy &&
    old.ctimeMs === now.ctimeMs &&
    old.mtimeMs === now.mtimeMs &&
    old.size === now.size &&
    old.ino === now.ino
  );
}

/** Undefined if it is too large, a key, or cannot be read. */
export function readCovered(tree: Tree, path: string, { size }: Stamp): Buffer | undefined {
  return ifPossible(() => {
    const bytes = size <= MOST_FILE_BYTES ? readFileSync(join(tree.root, path)) : undefined;
    return bytes && !holdsKey(path, bytes) ? bytes : undefined;
  });
}

function copy(bytes: Buffer | undefined, folder: string): string | undefined {
  if (!bytes) return undefined;
  const hash = hashOf(bytes);
  if (!existsSync(join(folder, hash))) writeWhole(join(folder, hash), bytes);
  return hash;
}

function writeWhole(file: string, data: Buffer | string): void {
  writeFileSync(`${file}.new`, data);
  renameSync(`${file}.new`, file);
}
