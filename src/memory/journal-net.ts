import { isBlob } from "../workspace/git.js";
import { merge } from "../workspace/merge.js";
import { type Entry, sameBytes } from "./journal-files.js";
import type { StoredEntry } from "./journal-tables.js";

type Bytes = Buffer | undefined;
type Taken = { bytes: Bytes; isClean: boolean };

/** Several changes to one file, as one. What the user did between two of them is on neither side or on both. */
export interface FileHistory extends Entry {
  /** Oldest first. */
  entries: StoredEntry[];
}

/** Groups entries by file, in the order of the paths. `before` is the first entry's and `after` the last's. */
export function byFile(entries: readonly StoredEntry[]): FileHistory[] {
  const files = new Map<string, FileHistory>();
  for (const entry of entries) {
    const file = files.get(entry.path) ?? { ...entry, entries: [] };
    file.entries.push(entry);
    files.set(entry.path, {
      ...file,
      after: entry.after,
      mode: entry.mode ?? file.mode,
      owner: entry.owner ?? file.owner,
    });
  }
  return [...files.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
}

/**
 * A file's bytes with its changes taken out, newest first. That stops at a change whose lines someone else has since
 * changed, and `stuck` has the entries that remain. With `force`, it overwrites those lines and goes on.
 */
export function without(
  entries: readonly StoredEntry[],
  bytes: Bytes,
  { force = false } = {},
): { bytes: Bytes; stuck: readonly StoredEntry[] } {
  if (entries.some(({ isDamaged }) => isDamaged)) return { bytes, stuck: entries };
  const start = entries.findLastIndex(({ before }, at) => at === 0 || !sameBytes(entries[at - 1]?.after, before));
  if (start < 0) return { bytes, stuck: [] };
  const taken = withoutSeries(entries.slice(start), bytes);
  if (!taken.isClean && !force) return { bytes, stuck: entries };
  const earlier = without(entries.slice(0, start), taken.bytes, { force });
  return taken.isClean ? earlier : { bytes: earlier.bytes, stuck: entries };
}

/** Each entry of a series starts from what the one before it wrote. */
function withoutSeries(series: readonly StoredEntry[], bytes: Bytes): Taken {
  const [{ before, staged } = {}, after] = [series[0], series.at(-1)?.after];
  if (series.some((entry) => sameBytes(entry.after, bytes))) return { bytes: before, isClean: true };
  if (sameBytes(bytes, before) || sameBytes(before, after)) return { bytes, isClean: true };
  const taken = mergeBack(before, after, bytes);
  // After `git stash` or `git restore`, the user's own uncommitted lines are gone too, which looks like a conflict.
  return !taken.isClean && bytes && staged && isBlob(bytes, staged) ? { bytes, isClean: true } : taken;
}

function mergeBack(before: Bytes, after: Bytes, bytes: Bytes): Taken {
  if (!bytes) return { bytes, isClean: false };
  if (!after) return { bytes: before, isClean: false };
  const merged = merge(after, before ?? Buffer.alloc(0), bytes);
  // A new file goes only if it holds no line of the user's.
  return before ? merged : { bytes: undefined, isClean: merged.isClean && merged.bytes.toString().trim() === "" };
}
