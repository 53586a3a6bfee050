import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { delimiter, isAbsolute, sep } from "node:path";
import { childEnvironment } from "../secrets.js";

const TIMEOUT_MS = 20_000;
const SHA1_LENGTH = 40;
/** With more paths than this, a command line may be too long. */
const MOST_PATHS = 100;

/** What a git command that only reads has printed; undefined if it failed, or there is no git. */
export function askGit(cwd: string, ...args: string[]): string | undefined {
  return outputOf(cwd, args)?.toString();
}

/** The id of the blob that git's index holds for each of these files. Untracked ones have none. */
export function stagedBlobs(root: string, paths: readonly string[]): Map<string, string> {
  if (paths.length === 0) return new Map();
  const pathspecs = paths.length <= MOST_PATHS ? paths : [];
  const listing = askGit(root, "--literal-pathspecs", "ls-files", "--stage", "-z", "--", ...pathspecs) ?? "";
  return new Map([...listing.matchAll(/\d+ (\w+) 0\t([^\0]+)\0/g)].map(([, id = "", path = ""]) => [path, id]));
}

export function readBlob(root: string, id: string): Buffer | undefined {
  return outputOf(root, ["cat-file", "blob", "--end-of-options", id]);
}

/** Whether git would give these bytes this id. */
export function isBlob(bytes: Buffer, id: string): boolean {
  const hash = createHash(id.length === SHA1_LENGTH ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

/** A repository's settings must not make git start other programs: a file monitor, or a fetch of a missing object. */
export function outputOf(cwd: string, args: string[], input = ""): Buffer | undefined {
  const { stdout, status } = spawnSync("git", ["--no-pager", "-c", "core.fsmonitor=", ...args], {
    cwd,
    env: gitEnvironment(cwd),
    input,
    maxBuffer: 2 ** 30,
    stdio: ["pipe", "pipe", "ignore"],
    timeout: TIMEOUT_MS,
  });
  return status === 0 ? stdout : undefined;
}

/** For a program that runs unconfined. A virtual environment puts a folder of the tree on the path, where a confined command could plant one. */
export function pathOutside(root: string): string | undefined {
  return process.env.PATH?.split(delimiter)
    .filter((path) => isAbsolute(path) && !path.startsWith(root + sep))
    .join(delimiter);
}

export function gitEnvironment(root: string): NodeJS.ProcessEnv {
  const inert = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0" };
  return childEnvironment({ ...inert, PATH: pathOutside(root) });
}
