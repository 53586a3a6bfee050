import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { KeyholeError } from "../errors.js";
import { watchSecrets } from "../secrets.js";
import { STATE_FOLDER } from "./folders.js";
import { secretValues } from "./secret-values.js";
import { fileIn, refuseCommitted } from "./state-folder.js";

export { STATE_FOLDER };

/** A working tree. Everywhere else, a path is relative to `root` and written with `/`. */
export interface Tree {
  readonly root: string;
  /** Where Keyhole keeps its files, if it may not write to the tree. */
  readonly stateFolder?: string;
  /** The folder in it that the user is working in, if the tree was found from there. */
  readonly here?: string;
}

/** The tree at `folder`, or with none given, the tree around the current folder. From now on its secrets are masked. */
export function openTree(folder?: string): Tree {
  if (folder !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new KeyholeError("input", `${folder} is not a folder. Give --repo the root of a working tree.`);
  }
  const root = folder === undefined ? rootAround(realpathSync(process.cwd())) : realpathSync(folder);
  watchSecrets(root, () => (existsSync(root) ? secretValues(root) : []));
  return folder === undefined ? { root, here: treePath({ root }, realpathSync(process.cwd())) } : { root };
}

function rootAround(start: string): string {
  // A home folder kept under git must not swallow the projects inside it.
  for (let folder = start; folder !== dirname(folder) && folder !== homedir(); folder = dirname(folder)) {
    if ([".git", STATE_FOLDER, "keyhole.json"].some((marker) => existsSync(join(folder, marker)))) return folder;
  }
  return start;
}

/** The absolute path of a file in `.keyhole/`, with its folder made. */
export function stateFile(tree: Tree, ...parts: string[]): string {
  if (!tree.stateFolder) refuseCommitted(tree.root, STATE_FOLDER);
  return fileIn(tree.stateFolder ?? join(tree.root, STATE_FOLDER), parts);
}

/** An absolute or relative path as the tree spells it, or undefined if it lies outside. Links are not followed. */
export function treePath(tree: Tree, path: string): string | undefined {
  const inside = relative(tree.root, resolve(tree.root, path));
  if (inside === ".." || inside.startsWith(`..${sep}`) || isAbsolute(inside)) return undefined;
  return inside.split(sep).join("/");
}

/** A path that the user wrote, alone or before `::Symbol` or `:LINE`. It counts from their folder if it exists there. */
export function fromHere(tree: Tree, written: string): string {
  const [, path = "", rest = ""] = /^(.*?)(::.*|:\d+)?$/s.exec(written) ?? [];
  const local = resolve(tree.root, tree.here ?? "", path);
  const inside = tree.here && path && existsSync(local) ? treePath(tree, local) : undefined;
  return inside === undefined ? written : (inside || ".") + rest;
}
