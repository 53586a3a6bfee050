// Which of the tree's files a sandbox's commands changed, as `assets/sandbox/WriteLog.pm` noted it. A record is a kind,
// a file's modification time in nanoseconds (0 if there is no such file) and a path, and ends with a NUL.
//
//   begin      a command is about to change the file
//   end        it has finished with the file
//   folder     it moved a folder from or to this path
//   unwatched  a command ran whose writes could not be seen

import { appendFileSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** `shared`: a command changed the file, and so did someone else. */
export type Author = "command" | "other" | "shared";

export interface WriteLog {
  isEmpty: boolean;
  touches(file: string): boolean;
  /** Of a file whose `mtimeMs` has gone from `before` to `now`. */
  authorOf(file: string, before: number, now: number): Author;
}

export function noteUnwatched(log: string): void {
  appendFileSync(log, "unwatched 0 \0");
}

/** Rounded as Node rounds `mtimeMs`. */
const milliseconds = (nanoseconds: bigint) =>
  Number(nanoseconds / 10n ** 9n) * 1e3 + Number(nanoseconds % 10n ** 9n) / 1e6;

/** Undefined if some writes may be missing from it. */
export function readWriteLog(log: string): WriteLog | undefined {
  const records = new Map<string, { kind: string; time: number }[]>();
  const moved = new Set<string>();
  for (const [, kind = "", time = "", path = ""] of readFileSync(log, "utf8").matchAll(/(\w+) (-?\d+) ([^\0]*)\0/g)) {
    if (kind === "unwatched") return undefined;
    if (kind === "folder") moved.add(path);
    if (!records.has(path)) records.set(path, []);
    records.get(path)?.push({ kind, time: milliseconds(BigInt(time)) });
  }
  const wasMoved = (path: string): boolean =>
    moved.size > 0 && path !== "/" && (moved.has(path) || wasMoved(posix.dirname(path)));

  return {
    isEmpty: records.size === 0,
    touches: (file) => records.has(file) || wasMoved(file),
    authorOf(file, before, now) {
      if (wasMoved(file)) return "command";
      const steps = records.get(file);
      if (!steps) return "other";
      // While no command is at work on the file, its time has to stand still.
      let expected: number | undefined = before;
      for (const { kind, time } of steps) {
        if (kind === "begin" && expected !== undefined && time !== expected) return "shared";
        expected = kind === "end" ? time : undefined;
      }
      return expected === undefined || expected === now ? "command" : "shared";
    },
  };
}
