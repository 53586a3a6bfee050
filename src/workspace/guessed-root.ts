import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { temporaryFile } from "./sandbox.js";
import { type Tree, treePath } from "./tree.js";

/**
 * Models put a root from their training before a path, as in `/testbed/src/a.py`. Where no such folder exists, this
 * gives the longest end of the path that the tree has. Any other path comes back as it is.
 */
export function withoutGuessedRoot(tree: Tree, written: string): string {
  const [, path = "", rest = ""] = /^(.*?)(::.*|:[\d-]+)?$/s.exec(written) ?? [];
  const isElsewhere = isAbsolute(path) && treePath(tree, path) === undefined && !temporaryFile(path);
  if (!isElsewhere || existsSync(dirname(path))) return written;
  const ends = path.split("/").map((_, at, parts) => parts.slice(at + 1).join("/"));
  const found = ends.find((end) => treePath(tree, end) && existsSync(join(tree.root, end)));
  return found === undefined ? written : found + rest;
}
