import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { ZodType } from "zod";
import { ifPossible, KeyholeError, messageOf } from "../errors.js";
import { askGit } from "./git.js";

const untracked = new Set<string>();

/**
 * The absolute path of a file in Keyhole's folder, with its own folder made. Keyhole writes, deletes and believes
 * what is there, so nothing that came with the repository will do.
 */
export function fileIn(folder: string, parts: string[]): string {
  const file = join(folder, ...parts);
  const ignoreFile = join(folder, ".gitignore");
  try {
    refuseLinks(folder, file);
    refuseLinks(folder, ignoreFile);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    keepPrivate(folder);
    // A kill or a full disk can leave it empty.
    if (!lstatSync(ignoreFile, { throwIfNoEntry: false }) || readFileSync(ignoreFile).length === 0) {
      writeFileSync(ignoreFile, "*\n");
    }
  } catch (error) {
    if (error instanceof KeyholeError) throw error;
    throw new KeyholeError("input", `Keyhole needs to write to ${dirname(file)} and cannot: ${messageOf(error)}`);
  }
  return file;
}

/** Leaves a file or folder to its owner alone, where the file system has modes. */
export function keepPrivate(path: string): void {
  ifPossible(() => {
    const { mode } = lstatSync(path);
    if (mode & 0o077) chmodSync(path, mode & 0o700);
  });
}

/** A committed database could hold edits to "recover", a command to resume, or anything at all to show a model. */
export function refuseCommitted(root: string, name: string): void {
  if (untracked.has(root)) return;
  const pathspecs = [`:(icase)${name}`, `:(icase,exclude)${name}/.gitignore`];
  if (existsSync(join(root, name)) && askGit(root, "ls-files", "--", ...pathspecs)) {
    throw new KeyholeError(
      "input",
      `${join(root, name)} is committed, so it may be someone else's. Remove it with \`git rm -r ${name}\`; if it is your own, add --cached.`,
    );
  }
  untracked.add(root);
}

function refuseLinks(folder: string, file: string): void {
  const parts = relative(folder, file).split(sep);
  if (parts[0] === "..") throw new KeyholeError("input", `${file} lies outside ${folder}, which may be damaged.`);
  for (let depth = 0; depth <= parts.length; depth++) {
    const path = join(folder, ...parts.slice(0, depth));
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    if (!stats.isFile() && !stats.isDirectory()) {
      throw new KeyholeError("input", `${path} is a link or a device, and Keyhole writes through neither. Remove it.`);
    }
  }
}

/** A JSON file that Keyhole wrote and can do without. Undefined if it is missing or damaged. */
export function readStored<Value>(file: string, schema: ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return undefined;
  }
}
