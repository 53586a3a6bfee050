import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join, relative, resolve } from "node:path";
import { fingerprint } from "../fingerprint.js";
import { askGit, gitEnvironment, stagedBlobs } from "../git.js";
import type { Rules } from "./mechanism.js";
import { isFolder, isWithin } from "./paths.js";

/**
 * A tracked file that is hidden, such as a test's key, would make `git status` report a change and `git diff` fail.
 * Returns a function that gives a copy of git's index in which those files are assumed unchanged, if there are any.
 */
export function indexMaker(folder: string): (rules: Rules) => string | undefined {
  let path: string | undefined;
  const copies = new Map<string, string | undefined>();
  return ({ root, hidden }) => {
    const covered = hidden
      .filter((file) => isWithin(file, root) && !isFolder(file))
      .map((file) => relative(root, file));
    if (covered.length === 0) return undefined;
    path ??= resolve(root, askGit(root, "rev-parse", "--git-path", "index")?.trim() ?? ".git/index");
    if (!existsSync(path)) return undefined;
    const version = fingerprint(`${statSync(path).ctimeMs} ${covered}`);
    if (!copies.has(version)) copies.set(version, assumingUnchanged(root, covered, path, join(folder, version)));
    return copies.get(version);
  };
}

function assumingUnchanged(root: string, paths: string[], index: string, copy: string): string | undefined {
  const staged = stagedBlobs(root, paths);
  const tracked = paths.filter((path) => staged.has(path));
  if (tracked.length === 0) return undefined;
  copyFileSync(index, copy);
  const inert = ["-c", `core.hooksPath=${devNull}`, "-c", "core.fsmonitor=", "-c", "core.splitIndex=false"];
  const { status } = spawnSync("git", [...inert, "update-index", "--assume-unchanged", "-z", "--stdin"], {
    cwd: root,
    env: { ...gitEnvironment(root), GIT_INDEX_FILE: copy },
    input: tracked.join("\0"),
  });
  return status === 0 ? copy : undefined;
}
