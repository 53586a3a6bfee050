import { statSync } from "node:fs";
import { posix, resolve } from "node:path";
import { allowPath } from "../workspace/policy.js";
import type { Tree } from "../workspace/tree.js";
import { checkExists, checkFresh, type Draft, exists, type Original, readOriginal, startDraft } from "./draft.js";
import { type EditOptions, Refusal } from "./proposal.js";

/** The files that one reply touches, each opened once. */
export interface Drafts {
  readonly options: EditOptions;
  /** The target's file and those that were shown. */
  readonly seen: readonly string[];
  isFile(name: string): boolean;
  /** The path that a name in the reply means. `loosely`, the same file name in another folder will do. */
  pathOf(name: string, loosely?: boolean): string;
  /** Throws if the policy forbids the path, or if the file has changed since it was shown. */
  open(path: string): Draft;
  /** Moves a file as the edits so far leave it, with its encoding and mode. */
  move(from: string, to: string): void;
  all(): Draft[];
}

export function createDrafts(tree: Tree, options: EditOptions): Drafts {
  const seen = [...new Set([...(options.target ? [options.target.path] : []), ...(options.shown?.keys() ?? [])])];
  const drafts = new Map<string, Draft>();
  const allowed = new Map<string, string>();

  function allow(name: string): string {
    const path = allowed.get(name) ?? allowPath(tree, name);
    allowed.set(name, path).set(path, path);
    return path;
  }

  function isOnDisk(name: string): boolean {
    try {
      return statSync(resolve(tree.root, name)).isFile();
    } catch {
      // Any line of prose is tried as a name, however long or odd.
      return false;
    }
  }

  function seenAs(name: string, loosely: boolean): string[] {
    const tests = [
      (path: string) => path === name,
      (path: string) => path.endsWith(`/${name}`),
      (path: string) => !isOnDisk(name) && name.replace(/^path\/to\//, "") === posix.basename(path),
      (path: string) => !isOnDisk(name) && loosely && name.endsWith(`/${path}`),
      (path: string) => !isOnDisk(name) && loosely && posix.basename(name) === posix.basename(path),
    ];
    return tests.map((test) => seen.filter(test)).find((paths) => paths.length > 0) ?? [];
  }

  function open(name: string): Draft {
    const path = allow(name);
    const draft = drafts.get(path) ?? startDraft(readOriginal(tree, path), options.opened);
    checkFresh(draft.original, options);
    drafts.set(path, draft);
    return draft;
  }

  return {
    options,
    seen,
    isFile: (name) => isOnDisk(name) || seenAs(name, false).length > 0,
    pathOf(name, loosely = false) {
      const written = allow(name.replaceAll("\\", "/"));
      const [path = written, other] = seenAs(written, loosely);
      if (other) throw new Refusal("ambiguous", `${name} could be ${path} or ${other}. Give the whole path.`);
      return path;
    },
    open,
    move(from, to) {
      const [old, free] = [open(from), open(to)];
      if (old === free) return;
      checkExists(old);
      const { path } = free;
      if (free.original.bytes || exists(free))
        throw new Refusal("ambiguous", `${path} exists already. Choose another path.`);
      const movedFrom = old.original.bytes ? old.path : old.movedFrom;
      const moved = (one: Original): Original => ({
        ...one,
        path,
        bytes: undefined,
        ...(one.json && { json: moved(one.json) }),
      });
      const original = moved(old.original);
      drafts.set(path, { ...old, path, original, ...(movedFrom !== undefined && { movedFrom }) });
      old.deleted = true;
    },
    all: () => [...drafts.values()],
  };
}
