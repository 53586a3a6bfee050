import { readdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { codeOf } from "../errors.js";
import { stateFile, type Tree } from "../workspace/tree.js";

// Python and pytest trust bytecode whose source has the same size and whole-second time, so they miss a quick edit.
// Compiling everything on each start is too slow, so Keyhole keeps a cache of its own and vouches for each entry:
//
// - After a run, it records the identity (inode, size, change time) of each source that has not changed since before
//   the run began. Whatever was compiled from that source is right, and any later change gives it a later change time.
// - Before a run, it deletes all bytecode whose source does not have a recorded identity.
//
// A change time cannot be set back, and a lost or torn record only costs a compile.

const BYTECODE_SUFFIX = /\.(cpython|pypy|graalpy)[^/\\]*\.pyc$/;

/** Runs `work` with the environment that makes Python use the cache. */
export async function withBytecodeCache<T>(tree: Tree, work: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
  const folder = stateFile(tree, "bytecode", "files");
  const record = stateFile(tree, "bytecode", "sources");
  // Touching the record reads the file system's own clock, which need not agree with the process's.
  writeFileSync(record, "\n", { flag: "a" });
  const began = statSync(record, { bigint: true }).ctimeNs;

  const vouched = new Set(readFileSync(record, "utf8").split("\n"));
  for (const { file, source } of entries(tree, folder)) {
    if (!source || !vouched.has(source.identity)) rmSync(file, { force: true });
  }
  const result = await work({ PYTHONPYCACHEPREFIX: folder, PYTHONDONTWRITEBYTECODE: undefined });
  const unchanged = entries(tree, folder).flatMap(({ source }) =>
    source && source.changed < began ? [source.identity] : [],
  );
  writeFileSync(stateFile(tree, "bytecode", "sources"), unchanged.join("\n"));
  return result;
}

/** The cache mirrors the absolute paths of its sources. */
function entries(tree: Tree, folder: string) {
  return filesUnder(folder).map((file) => {
    const path = parse(tree.root).root + file.slice(folder.length + 1).replace(BYTECODE_SUFFIX, ".py");
    return { file, source: identify(path) };
  });
}

function identify(path: string): { identity: string; changed: bigint } | undefined {
  try {
    const { ino, size, ctimeNs } = statSync(path, { bigint: true });
    return { identity: `${ino} ${size} ${ctimeNs} ${path}`, changed: ctimeNs };
  } catch {
    return undefined;
  }
}

/** Empty folders are removed on the way, since tests that import from temporary folders leave new ones each run. */
function filesUnder(folder: string): string[] {
  try {
    const found = readdirSync(folder, { withFileTypes: true });
    if (found.length === 0) rmdirSync(folder);
    return found.flatMap((entry) =>
      entry.isDirectory() ? filesUnder(join(folder, entry.name)) : [join(folder, entry.name)],
    );
  } catch (error) {
    // Another Keyhole may be using the cache.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTEMPTY") return [];
    throw error;
  }
}
