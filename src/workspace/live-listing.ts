// Listing a large tree costs several times as much as checking that none of its folders has gained or lost a name.

import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { CLOSED_FOLDERS } from "./folders.js";
import { IGNORE_FILES } from "./ignores.js";
import type { Tree } from "./tree.js";

/** Below a folder with no listed file. It is most likely ignored, and may be vast, but a new file in it could count. */
const MOST_UNLISTED_FOLDERS = 30;

interface Seen {
  /** Absolute, of a folder or an ignore file. */
  path: string;
  changedAt: number | undefined;
  /** Of what is in a folder. */
  names?: string;
}

/** Whether a change this close to `time` could be followed by another with the same time stamp. */
export const isRacy = (changedAt: number, time: number) => time - changedAt < (changedAt % 1000 === 0 ? 2000 : 20);

/** Returns a function that gives what `list` would, and calls it only if the answer may have changed. */
export function liveListing(tree: Tree, list: () => string[]): () => string[] {
  let files: string[] = [];
  let seen: Seen[] | undefined;
  return () => {
    if (seen?.every(isStillSo)) return files;
    const startedAt = Date.now();
    files = list();
    seen = survey(tree, files);
    if (seen.some(({ changedAt = 0 }) => isRacy(changedAt, startedAt))) seen = undefined;
    return files;
  };
}

/** Saving a file by renaming another over it changes its folder's time, and none of the names. */
function isStillSo(seen: Seen): boolean {
  const changedAt = changeTime(seen.path);
  if (changedAt === seen.changedAt) return true;
  if (changedAt === undefined || seen.names !== namesOf(entries(seen.path))) return false;
  if (!isRacy(changedAt, Date.now())) seen.changedAt = changedAt;
  return true;
}

function survey({ root }: Tree, files: string[]): Seen[] {
  const listed = new Set(["."]);
  for (const file of files) {
    for (let folder = posix.dirname(file); !listed.has(folder); folder = posix.dirname(folder)) listed.add(folder);
  }
  const seen: Seen[] = [];
  const visit = (folder: string, allowance: { left: number }) => {
    const path = `${root}/${folder}`;
    const found = entries(path);
    seen.push({ path, changedAt: changeTime(path), names: namesOf(found) });
    for (const entry of found) {
      const child = folder === "." ? entry.name : `${folder}/${entry.name}`;
      if (IGNORE_FILES.includes(entry.name))
        seen.push({ path: `${root}/${child}`, changedAt: changeTime(`${root}/${child}`) });
      if (!entry.isDirectory() || CLOSED_FOLDERS.includes(entry.name)) continue;
      if (listed.has(folder)) visit(child, { left: MOST_UNLISTED_FOLDERS });
      else if (allowance.left-- > 0) visit(child, allowance);
    }
  };
  visit(".", { left: 0 });
  return seen;
}

const namesOf = (found: Dirent[]) =>
  found.map((entry) => `${entry.isFile()}${entry.isDirectory()}${entry.name}`).join("/");

function entries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function changeTime(path: string): number | undefined {
  try {
    return lstatSync(path).ctimeMs;
  } catch {
    return undefined;
  }
}
