import { dropSnapshot } from "../workspace/snapshot.js";
import { dropSpares } from "../workspace/spares.js";
import { isLocked, lockTree, type Memory, type Warn } from "./memory.js";
import { needsRecovery } from "./recovery.js";
import { hasPendingEffects, hasSpentSnapshot, journalled } from "./side-effects.js";
import { becomeWriter } from "./writer.js";

export type TreeLock = ReturnType<typeof openLock>;

/** The tree's lock for a run, which takes it only once it has to. A question never does, except while a command runs. */
export function openLock(memory: Memory, warn: Warn) {
  let release: (() => void) | undefined;
  const lock = {
    isHeld: () => release !== undefined,
    take() {
      release ??= becomeWriter(memory, warn);
    },
    release() {
      release?.();
      release = undefined;
    },
    /** At the end of the run. If another run has the tree by now, the snapshot is that one's. */
    close() {
      try {
        if (hasSpentSnapshot(memory) && (release || !isLocked(memory.tree))) {
          release ??= lockTree(memory.tree);
          dropSnapshot(memory.tree);
          dropSpares(memory.tree);
        }
      } finally {
        lock.release();
      }
    },
    /** Puts right what a killed run has left, so that this one does not read it. A live run's trials are its own. */
    recover() {
      if (!(needsRecovery(memory) || hasPendingEffects(memory)) || isLocked(memory.tree)) return;
      lock.take();
      lock.release();
    },
    /** Runs commands, and puts what they change on trial. If that is nothing, a lock that was taken for them is let go. */
    async watch<Result>(runId: string, work: () => Promise<Result>) {
      const wasHeld = lock.isHeld();
      lock.take();
      const { result, change, notices } = await journalled(memory, runId, work);
      for (const text of notices) warn(text);
      if (!wasHeld && !change) lock.release();
      return { result, change };
    },
  };
  return lock;
}
