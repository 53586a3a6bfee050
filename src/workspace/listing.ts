import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { rgPath } from "@vscode/ripgrep";
import { KeyholeError } from "../errors.js";
import { STATE_FOLDER, type Tree } from "./tree.js";

/** Never part of the tree, whether or not an ignore file says so. */
export const CLOSED_FOLDERS = [".git", ".hg", ".svn", STATE_FOLDER];
const INSTALLED_FOLDERS = ["node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".pytest_cache"];

/** How ripgrep is to walk a tree. Ignore files above the root belong to another, and could hide the whole of this one. */
export const LISTING_FLAGS = [
  ...[
    "--null",
    "--hidden",
    "--no-config",
    "--no-require-git",
    "--no-ignore-parent",
    "--threads=1",
    "--path-separator=/",
  ],
  ...[...CLOSED_FOLDERS, ...INSTALLED_FOLDERS].map((name) => `--glob=!${name}`),
];

const SECRET_NAME =
  /^(\.env(\..+)?|.+\.env|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|.+\.(pem|key|p12|pfx|jks|keystore|tfvars|tfstate))$/i;
const SECRET_TEMPLATE = /\.(example|sample|template|dist)$/i;

export interface Skipped {
  path: string;
  reason: string;
}

export function isSecret(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return SECRET_NAME.test(name) && !SECRET_TEMPLATE.test(name);
}

/** The files that Keyhole may read, sorted. Ignore files are honoured with or without git; links are not followed. */
export function listFiles(tree: Tree): { files: string[]; skipped: Skipped[] } {
  const listing = spawnSync(rgPath, ["--files", ...LISTING_FLAGS], {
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

function folderOf(path: string): string {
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
