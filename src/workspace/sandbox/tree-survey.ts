import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { CLOSED_FOLDERS } from "../folders.js";
import { listingFlags } from "../listing.js";
import { fileHoldsKey, isSecret } from "../secrets.js";
import type { Tree } from "../tree.js";
import { entriesOf } from "./paths.js";

/** What the sandbox has to know of a tree. Paths are absolute, but for `files`. */
export interface Survey {
  files: string[];
  secrets: string[];
  /** The histories of repositories inside the tree, such as submodules. */
  repositories: string[];
  /** Of all its files, without their folders. */
  names: Set<string>;
}

/** Builds copy keys and clone repositories into these, and have to be able to clean them out again. */
const OUTPUT = /(^|\/)(target|_?build|dist|out|obj|bin|tmp|\.build|\.next)\//;

export const isBuildOutput = (tree: Tree, file: string) => OUTPUT.test(file.slice(tree.root.length));

/** Unlike a listing of the tree, this goes through the ignored files too, which most secrets are. */
export function surveyTree(tree: Tree): Survey {
  const ripgrep = (...options: string[]) =>
    spawnSync(rgPath, [...options, ...listingFlags(tree), "."], {
      cwd: tree.root,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    })
      .stdout.split("\0")
      .filter(Boolean);
  const files = ripgrep("--files", "--no-ignore");
  const keys = ripgrep(
    "--files-with-matches",
    "--no-ignore",
    "--max-filesize=16K",
    "--max-depth=3",
    "PRIVATE KEY|service_account",
  );
  const absolute = (path: string) => join(tree.root, path);
  const folders = [...new Set(files.map(dirname))].filter((folder) => folder !== ".").map(absolute);
  return {
    files: files.map((path) => posix.normalize(path)),
    secrets: [...files.filter(isSecret).map(absolute), ...keys.map(absolute).filter(fileHoldsKey)],
    repositories: folders.map((folder) => join(folder, ".git")).filter(existsSync),
    names: new Set(files.map((path) => basename(path))),
  };
}

/** A survey is made once for a run, but the top of the tree is cheap to look at for every command. */
export function secretsAtTop({ root }: Tree): string[] {
  return entriesOf(root).filter((path) => isSecret(basename(path)));
}

/** Git's and Keyhole's own, which nothing opens. They need not exist. */
export function alwaysClosed({ root }: Tree): string[] {
  return [...CLOSED_FOLDERS, "keyhole.json"].map((name) => join(root, name));
}
