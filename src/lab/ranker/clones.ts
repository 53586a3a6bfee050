import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import type { Scene } from "../../search/scene.js";

export interface Workshop {
  /** Holds a git directory for each repository, as `OWNER+NAME`. */
  clones: string;
  /** Where trees are laid out. */
  work: string;
  embedder: Scene["embedder"];
}

export const cloneSchema = z.string().regex(/^\w[\w.-]*\/\w[\w.-]*$/);

export const folderName = (clone: string) => clone.replace("/", "+");

/** What git prints about a clone. A partial one lacks its largest files, which are never indexed anyway. */
export async function askClone({ clones }: Workshop, clone: string, args: string[], options = {}): Promise<string> {
  const folder = resolve(clones, folderName(clone));
  const found = [join(folder, "repo"), join(folder, ".git"), folder].find((one) => existsSync(join(one, "HEAD")));
  if (!found) throw new KeyholeError("input", `There is no clone of ${clone} in ${folder}. Clone it there.`);
  return String((await execa("git", ["--git-dir", found, ...args], { ...options, reject: false })).stdout);
}

/** Lays a repository's tree out as it was at a commit, and returns its root. Files that are the same stay untouched. */
export async function layOut(workshop: Workshop, clone: string, commit: string): Promise<string> {
  const root = resolve(workshop.work, folderName(clone));
  mkdirSync(root, { recursive: true });
  const options = { cwd: root, env: { GIT_INDEX_FILE: `${root}.index` } };
  await askClone(workshop, clone, ["--work-tree", root, "read-tree", "--reset", "-u", commit], options);
  return root;
}
