import { statSync } from "node:fs";
import { join } from "node:path";
import { KeyholeError, messageOf } from "../errors.js";
import { readText } from "./files.js";
import { allowPath } from "./policy.js";
import { type Tree, treePath } from "./tree.js";

/** Where a run starts looking, and where it may edit. */
export interface Bounds {
  file?: string;
  scope?: string;
  /** The files and symbols that the task points at. */
  mentions?: string[];
  /** The conversation that the run is a turn of. */
  conversation?: string;
}

/** Checks `--file` and `--scope`, and spells them as the tree does. */
export function checkBounds(tree: Tree, given: Bounds): Bounds {
  const scope = given.scope === undefined ? undefined : checkScope(tree, given.scope);
  const file = given.file === undefined ? undefined : checkFile(tree, given.file);
  if (file && scope && !file.startsWith(`${scope}/`)) {
    throw new KeyholeError("input", `--file ${file} lies outside --scope ${scope}. Drop one of them.`);
  }
  return { file, scope, mentions: given.mentions, conversation: given.conversation };
}

/** Where in the tree a run's work lies, as far as its bounds say. */
export function pathsOf({ scope, file }: Bounds): string[] {
  return [scope ?? file ?? []].flat();
}

function checkScope(tree: Tree, folder: string): string | undefined {
  const path = treePath(tree, folder);
  if (path === undefined || !statSync(join(tree.root, path), { throwIfNoEntry: false })?.isDirectory()) {
    throw new KeyholeError("input", `--scope ${folder} is not a folder in the working tree.`);
  }
  return path || undefined;
}

function checkFile(tree: Tree, file: string): string {
  let path: string;
  try {
    path = allowPath(tree, file);
  } catch (cause) {
    throw new KeyholeError("input", `--file ${messageOf(cause)}`, { cause });
  }
  if (readText(tree, path) === undefined) {
    throw new KeyholeError("input", `--file ${file} is not a text file in the working tree.`);
  }
  return path;
}
