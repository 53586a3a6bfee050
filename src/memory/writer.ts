import { KeyholeError } from "../errors.js";
import { requireSoundPages } from "../store/damage.js";
import type { Tree } from "../workspace/tree.js";
import { isCurrent, lockTree, type Memory, type Warn, withMemory } from "./memory.js";
import { endDryRuns, recoverChanges } from "./recovery.js";
import { recoverSideEffects } from "./side-effects.js";

/**
 * Takes the tree's lock, and puts right whatever a killed process left. Returns the lock's release, which has to be
 * called before the work of `withMemory` ends.
 */
export function becomeWriter(memory: Memory, warn: Warn): () => void {
  const release = lockTree(memory.tree);
  try {
    if (!isCurrent(memory)) {
      throw new KeyholeError("refused", "memory.db has been moved or deleted, so nothing was changed. Start again.");
    }
    // The journal must be fit to take back what is about to be written.
    if (!memory.hasWritten) requireSoundPages(memory.db);
    memory.hasWritten = true;
    for (const notice of recoverSideEffects(memory)) warn(notice);
    recoverChanges(memory, warn);
    endDryRuns(memory, warn);
    return release;
  } catch (error) {
    release();
    throw error;
  }
}

/** Runs work that changes the tree, as its only writer. */
export function withWriter<Result>(
  tree: Tree,
  warn: Warn,
  work: (memory: Memory) => Result | Promise<Result>,
): Promise<Result> {
  return withMemory(tree, warn, async (memory) => {
    const release = becomeWriter(memory, warn);
    try {
      return await work(memory);
    } finally {
      release();
    }
  });
}
