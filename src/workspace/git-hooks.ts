import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "jsonc-parser";
import { askGit } from "./git.js";
import type { Tree } from "./tree.js";

interface Change {
  path: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
}

/** The files from which hook managers take their commands, and the keys of `package.json` that they read. */
const MANAGER_FILE = /^\.?(pre-commit-config|lefthook|lint-?staged|commitlint|husky|simple-git-hooks|overcommit)/;
const MANAGER_KEYS = ["scripts", "lint-staged", "commitlint", "husky", "simple-git-hooks"];

/**
 * A file that decides what `git commit` runs, and that is among these changes or has been written since a time. Hooks
 * run unconfined, so they must not be a model's work. The time catches ignored files, which no journal holds.
 */
export function changedHook(tree: Tree, changes: readonly Change[], since: number): string | undefined {
  const { root } = tree;
  const ask = (...args: string[]) => askGit(root, ...args)?.replace(/\r?\n$/, "") ?? "";
  const top = resolve(root, ask("rev-parse", "--show-cdup"));
  const { folders, hooks } = findHooks(tree);
  const scripts = hooks.map((hook) => readFileSync(hook, "utf8")).join("\n");
  const named = (scripts.match(/[\w.][\w./-]*\.\w+|[\w.-]+\/[\w./-]+/g) ?? []).map((word) => resolve(top, word));
  const configs = [...ask("config", "--list", "--show-origin", "-z").matchAll(/(?:^|\0)file:([^\0]+)/g)];
  const deciding = new Set([...hooks, ...named, ...configs.map(([, file = ""]) => resolve(top, file))]);

  const changed = changes.find((change) => {
    const file = join(root, change.path);
    const isManaged = hooks.length > 0 && (MANAGER_FILE.test(basename(file)) || changesCommands(change));
    return isManaged || deciding.has(file) || folders.some((one) => file.startsWith(one + sep));
  });
  return changed?.path ?? hooks.find((hook) => statSync(hook).ctimeMs > since);
}

/** The folders that git's hooks are in, and the hooks. */
export function findHooks({ root }: Tree): { folders: string[]; hooks: string[] } {
  const path = askGit(root, "rev-parse", "--git-path", "hooks")?.replace(/\r?\n$/, "");
  if (path === undefined) return { folders: [], hooks: [] };
  const folder = resolve(root, path);
  // Husky's hooks are stubs in `.husky/_` that call the files beside that folder.
  const folders = basename(folder) === "_" ? [folder, dirname(folder)] : [folder];
  return { folders, hooks: folders.flatMap(filesIn).filter((file) => !file.endsWith(".sample")) };
}

/** With links followed: a hook is often a link to a tracked script. */
function filesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((file) => existsSync(file) && statSync(file).isFile())
    .map((file) => realpathSync(file));
}

function changesCommands({ path, before, after }: Change): boolean {
  if (basename(path) !== "package.json") return false;
  const [old, now] = [before, after].map((bytes) => parse(bytes?.toString() ?? ""));
  return MANAGER_KEYS.some((key) => !isDeepStrictEqual(old?.[key], now?.[key]));
}
