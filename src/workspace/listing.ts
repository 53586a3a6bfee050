import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { KeyholeError } from "../errors.js";
import { STAGING_SUFFIX } from "./files.js";
import { CLOSED_FOLDERS, INSTALLED_FOLDERS } from "./folders.js";
import { IGNORE_FILES, topOfIgnores } from "./ignores.js";
import { isSecret } from "./secrets.js";
import type { Tree } from "./tree.js";

/** How ripgrep is to walk a tree. Inside a repository it stops looking for ignore files at that repository's root. */
export function listingFlags(tree: Tree, mayLookAbove = true): string[] {
  const looksAbove = mayLookAbove && topOfIgnores(tree) !== tree.root;
  return [
    ...["--null", "--hidden", "--no-config", "--threads=1", "--path-separator=/"],
    ...(looksAbove ? [] : ["--no-require-git", "--no-ignore-parent"]),
    ...[...CLOSED_FOLDERS, ...INSTALLED_FOLDERS, `.*${STAGING_SUFFIX}`].map((name) => `--glob=!${name}`),
  ];
}

export interface Skipped {
  path: string;
  reason: string;
}

export interface Listing {
  files: string[];
  skipped: Skipped[];
}

/** The files that Keyhole may read, sorted. Ignore files are honoured with or without git; links are not followed. */
export function listFiles(tree: Tree, mayLookAbove = true): Listing {
  const listing = spawnSync(rgPath, ["--files", ...listingFlags(tree, mayLookAbove)], {
    cwd: tree.root,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: ["ignore", "pipe", "pipe"],
  });
  if (listing.error) throw new KeyholeError("input", `Could not list ${tree.root}: ${listing.error.message}`);

  const files: string[] = [];
  const skipped = [...listing.stderr.matchAll(/^rg: (?:\.\/)?(.+?): .*\(os error \d+\)$/gm)].map(
    ([, path = ""]): Skipped => ({ path, reason: "unreadable" }),
  );
  const inNestedWorktree = nestedWorktreeTest(tree);
  for (const path of listing.stdout.split("\0").sort()) {
    if (path === "" || inNestedWorktree(folderOf(path))) continue;
    if (isSecret(path)) skipped.push({ path, reason: "may hold secrets" });
    else files.push(path);
  }
  return { files, skipped };
}

/**
 * Call it before these files change, and what it returns afterwards. That names a file which an edit to the ignore
 * rules has brought to light: otherwise a model could read any ignored file in two steps.
 */
export function watchIgnores(tree: Tree, paths: readonly string[]): () => string | undefined {
  if (!paths.some((path) => IGNORE_FILES.includes(posix.basename(path).toLowerCase()))) return () => undefined;
  const known = new Set([...listFiles(tree).files, ...paths]);
  return () => listFiles(tree).files.find((path) => !known.has(path));
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** A linked worktree is another checkout of the same code. A submodule, whose `.git` is also a file, is kept. */
function nestedWorktreeTest(tree: Tree): (folder: string) => boolean {
  const known = new Map([["", false]]);
  const isWorktree = (folder: string) => {
    const marker = `${tree.root}/${folder}/.git`;
    // Hardly any folder has one, and `existsSync` finds that out much faster than `statSync`.
    if (!existsSync(marker) || !statSync(marker, { throwIfNoEntry: false })?.isFile()) return false;
    return /[\\/]worktrees[\\/][^\\/]+\s*$/.test(readFileSync(marker, "utf8"));
  };
  return function isNested(folder): boolean {
    const nested = known.get(folder) ?? (isNested(folderOf(folder)) || isWorktree(folder));
    known.set(folder, nested);
    return nested;
  };
}
