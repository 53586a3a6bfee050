// An ignored file may be the user's only copy, as a development database is, and its bytes may not go into the journal.
// So it gets two spares for the length of a run. A hard link costs no space and stays current, and outlasts a command that
// deletes or replaces the file. A copy outlasts one that writes over it.

import * as fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { ifPossible } from "../errors.js";
import { withoutDroppings } from "./droppings.js";
import { findHooks } from "./git-hooks.js";
import { isBuildOutput, surveyTree } from "./sandbox/tree-survey.js";
import { activeSandbox } from "./sandbox.js";
import { statPlain } from "./snapshot.js";
import { readStored } from "./state-folder.js";
import { stateFile, type Tree } from "./tree.js";

const MOST_SPARES = 2000;
const MOST_COPIED_BYTES = 64 * 2 ** 20;
/** A spare is named by its place in this list, so that no test runner or compiler takes it for a file of the project. */
const LIST = "paths.json";

const folderOf = (tree: Tree) => stateFile(tree, "snapshot", "spares");
const sparesAt = (folder: string, at: number) => ({
  link: join(folder, `${at}.link`),
  copy: join(folder, `${at}.copy`),
});
const depthOf = (path: string) => path.split("/").length;

/** Covers the files that are not `journalled`, nearest the root first, but for secrets, caches and build output. */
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
  fs.mkdirSync(folder);
  fs.writeFileSync(join(folder, LIST), JSON.stringify(paths));

  let room = MOST_COPIED_BYTES;
  for (const [at, path] of paths.entries()) {
    const [file, { link, copy }] = [join(tree.root, path), sparesAt(folder, at)];
    const stats = statPlain(file);
    // A test may have put a symbolic link in the path since the survey, to have a file from outside the tree brought in.
    if (!stats || ifPossible(() => fs.realpathSync(file)) !== file) continue;
    // Some file systems have no hard links, and none can cross a mount.
    ifPossible(() => fs.linkSync(file, link));
    if (stats.size > room) continue;
    room -= stats.size;
    ifPossible(() => fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE));
  }
}

/** Moves to its `destination` each spare of a suspect file whose bytes are gone. Returns the paths of those files. */
export function rescueLost(
  tree: Tree,
  isSuspect: (path: string) => boolean,
  destination: (path: string) => string,
): string[] {
  const folder = folderOf(tree);
  const paths = readStored(join(folder, LIST), z.array(z.string())) ?? [];
  return paths.filter((path, at) => {
    if (!isSuspect(path)) return false;
    const [file, { link, copy }] = [join(tree.root, path), sparesAt(folder, at)];
    // While the link is not the only name, it is the file itself, wherever that has been moved to.
    const names = statPlain(link)?.nlink;
    const lost = [
      ...(names === 1 && hasLostBytes(file, link) ? [link] : []),
      ...(hasLostBytes(names ? link : file, copy) ? [copy] : []),
    ];
    for (const [nth, spare] of lost.entries()) fs.renameSync(spare, destination(nth ? `${path}.earlier` : path));
    if (lost.length > 0) fs.rmSync(copy, { force: true });
    return lost.length > 0;
  });
}

export function dropSpares(tree: Tree): void {
  fs.rmSync(folderOf(tree), { recursive: true, force: true });
}

/** A file that was made again just as it was, or only added to as a log is, has lost nothing. */
function hasLostBytes(file: string, spare: string): boolean {
  const [now, old] = [statPlain(file), statPlain(spare)];
  if (!old || (now && now.ctimeMs < old.mtimeMs)) return false;
  if (!now || now.size < old.size || now.size > MOST_COPIED_BYTES) return true;
  return !ifPossible(() => fs.readFileSync(file).subarray(0, old.size).equals(fs.readFileSync(spare)));
}
