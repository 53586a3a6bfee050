// An ignored file may be the user's only copy, as a development database is, and its bytes may not go into the journal.
// A second hard link to it costs no space, and outlasts a command that deletes the first.

import { existsSync, linkSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { codeOf } from "../errors.js";
import { withoutDroppings } from "./droppings.js";
import { findHooks } from "./git-hooks.js";
import { isBuildOutput, surveyTree } from "./sandbox/tree-survey.js";
import { activeSandbox } from "./sandbox.js";
import { stateFile, type Tree } from "./tree.js";

const MOST_SPARES = 2000;
/** A spare is named by its place in this list, so that no test runner or compiler takes it for a file of the project. */
const LIST = "paths.json";

const folderOf = (tree: Tree) => stateFile(tree, "snapshot", "spares");
const depthOf = (path: string) => path.split("/").length;

/** Links the files that are not `journalled`, nearest the root first, but for secrets, caches and build output. */
export function makeSpares(tree: Tree, journalled: { has(path: string): boolean }): void {
  const { files, secrets } = activeSandbox()?.surveyed() ?? surveyTree(tree);
  // A new link changes a file's `ctime`, by which a commit tells that a hook has been tampered with.
  const leftAlone = new Set([...secrets, ...findHooks(tree).hooks]);
  const isWanted = (file: string) => !isBuildOutput(tree, file) && !leftAlone.has(file);
  const paths = withoutDroppings(files)
    .filter((path) => !journalled.has(path) && isWanted(join(tree.root, path)))
    .sort((one, other) => depthOf(one) - depthOf(other))
    .slice(0, MOST_SPARES);
  const folder = folderOf(tree);
  dropSpares(tree);
  mkdirSync(folder);
  writeFileSync(join(folder, LIST), JSON.stringify(paths));
  for (const [at, path] of paths.entries()) {
    try {
      linkSync(join(tree.root, path), join(folder, String(at)));
    } catch (error) {
      // Some file systems have no hard links, and none can cross a mount.
      if (!codeOf(error)) throw error;
    }
  }
}

/** Moves the spare of each suspect file that has gone to its `destination`. Returns the paths of those files. */
export function rescueDeleted(
  tree: Tree,
  isSuspect: (path: string) => boolean,
  destination: (path: string) => string,
): string[] {
  const folder = folderOf(tree);
  return listedIn(folder).filter((path, at) => {
    const spare = join(folder, String(at));
    // A file that was only moved still has its other link.
    const isGone =
      isSuspect(path) && !existsSync(join(tree.root, path)) && lstatSync(spare, { throwIfNoEntry: false })?.nlink === 1;
    if (isGone) renameSync(spare, destination(path));
    return isGone;
  });
}

export function dropSpares(tree: Tree): void {
  rmSync(folderOf(tree), { recursive: true, force: true });
}

function listedIn(folder: string): string[] {
  try {
    return z.array(z.string()).parse(JSON.parse(readFileSync(join(folder, LIST), "utf8")));
  } catch {
    return [];
  }
}
