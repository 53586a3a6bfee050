import { KeyholeError } from "../errors.js";
import { committedBytes } from "../workspace/commit.js";
import { merge } from "../workspace/merge.js";
import { type FileChange, keptChanges, liveEntries, type PresentChange, presentChanges, presentOf } from "./journal.js";
import { readNow, sameBytes } from "./journal-files.js";
import { byFile } from "./journal-net.js";
import type { Memory } from "./memory.js";

/** What the tree holds of these runs' changes, given oldest first, and the last commit does not. */
export function uncommittedChanges(memory: Memory, runIds: readonly string[]): PresentChange[] {
  const { tree } = memory;
  const made = runIds.map((id) => keptChanges(memory, id));
  return byFile(runIds.flatMap((id) => liveEntries(memory, id))).flatMap((file) => {
    const committed = committedBytes(tree, file.path);
    if (sameBytes(committed, readNow(tree, file)?.bytes)) return [];
    // A commit that holds one run's change to a file has settled the earlier ones too, even if they were overwritten.
    const settled = made.findLastIndex((changes) =>
      changes.some((one) => one.path === file.path && holds(committed, one)),
    );
    const open = file.entries.filter(({ runId }) => runIds.indexOf(runId) > settled);
    return presentOf(memory, open);
  });
}

/** Whether the last commit holds some of a run's change. False if git or the journal cannot tell. */
export function isCommitted(memory: Memory, runId: string): boolean {
  try {
    const open = uncommittedChanges(memory, [runId]).map(({ path }) => path);
    return presentChanges(memory, runId).some(({ path, after }) => after && !open.includes(path));
  } catch (error) {
    if (error instanceof KeyholeError) return false;
    throw error;
  }
}

function holds(bytes: Buffer | undefined, { before, after }: FileChange): boolean {
  if (!before || !after || !bytes) return !after === !bytes;
  const merged = merge(before, after, bytes);
  return merged.isClean && merged.bytes.equals(bytes);
}
