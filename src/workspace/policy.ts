import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, KeyholeError } from "../errors.js";
import { mostMbOf } from "./files.js";
import { CLOSED_FOLDERS } from "./folders.js";
import { listFiles } from "./listing.js";
import { wouldBeListed } from "./new-paths.js";
import { fileHoldsKey, isSecret } from "./secrets.js";
import { type Tree, treePath } from "./tree.js";

/** Windows reads these as another file or as a device: `.git./`, `GIT~1`, `name::$DATA`, `NUL`, `con.js`. */
const WINDOWS_ALIAS = /[. ]$|~\d|:|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/**
 * The one gate for a path that came from a user or a model. Returns the path as the tree spells it, with links
 * resolved, or refuses. The file need not exist, but it must be one that the index would list.
 */
export function allowPath(tree: Tree, path: string): string {
  const refuse = (why: string) => new KeyholeError("refused", `${path} ${why}, so Keyhole does not touch it.`);
  if (path.includes("\0")) throw refuse("is not a valid path");
  const written = treePath(tree, path);
  if (process.platform === "win32" && written?.split("/").some((part) => WINDOWS_ALIAS.test(part))) {
    throw refuse("is not a plain file name on Windows");
  }
  const real = written === undefined ? undefined : followLinks(join(tree.root, written));
  const resolved = real === undefined ? undefined : treePath(tree, real);
  if (!written || !real || !resolved) throw refuse("does not lead to a file in the working tree");

  const closed = resolved.split("/").find((part) => CLOSED_FOLDERS.includes(part.toLowerCase()));
  if (closed) throw refuse(`is inside ${closed}`);
  if (isSecret(written) || isSecret(resolved)) throw refuse("may hold secrets");
  const existing = lstatSync(real, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw refuse("is not a file");
  if (existing && existing.size > mostMbOf(resolved) * 2 ** 20) throw refuse(`is over ${mostMbOf(resolved)} MB`);
  try {
    if (!(existing ? listFiles(tree).files.includes(resolved) : wouldBeListed(tree, resolved)))
      throw refuse("is ignored");
    if (existing && fileHoldsKey(real)) throw refuse("may hold secrets");
  } catch (error) {
    throw codeOf(error) ? refuse(`cannot be ${existing ? "read" : "made"} (${codeOf(error)})`) : error;
  }
  return resolved;
}

/** Resolves the part of the path that exists. Undefined for a dangling link, a loop, or a file used as a folder. */
function followLinks(path: string): string | undefined {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  } catch {
    return undefined;
  }
  const parent = followLinks(dirname(path));
  if (parent === undefined || lstatSync(parent, { throwIfNoEntry: false })?.isFile()) return undefined;
  return join(parent, basename(path));
}
