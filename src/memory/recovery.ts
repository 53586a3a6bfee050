import { readBlob, stagedBlobs } from "../workspace/git.js";
import type { Tree } from "../workspace/tree.js";
import { keepChange, liveEntries, revertChange, setAside } from "./journal.js";
import { readNow, sameBytes, tidy } from "./journal-files.js";
import { byFile, type FileHistory, without } from "./journal-net.js";
import { readEntries, type StoredEntry } from "./journal-tables.js";
import type { Memory, Warn } from "./memory.js";
import { setRunStatus } from "./runs.js";

/** Whether a run is under way, or was killed, with changes that must not outlast it. */
export function needsRecovery({ db }: Memory): boolean {
  const sql = `SELECT 1 FROM changes JOIN runs ON runs.id = run_id
    WHERE state = 'trial' OR (status = 'running' AND json_extract(setup, '$.isDry'))`;
  return db.get(sql) !== undefined;
}

/** Takes back every change that is still on trial, unless the user has staged or committed it, and says what it did. */
export function recoverChanges(memory: Memory, warn: Warn = () => {}): { left: string[] } {
  const { db, tree } = memory;
  const trials = db.all<{ id: number; runId: string }>(
    "SELECT id, run_id AS runId FROM changes WHERE state = 'trial' ORDER BY id DESC",
  );
  const left = trials.flatMap(({ id, runId }) => {
    const entries = readEntries(db, "id = ?", id);
    return recover(tree, entries, `an unfinished edit of run ${runId}`, warn, {
      keep: () => keepChange(memory, id),
      takeBack: () => revertChange(memory, id, { warn() {} }).left,
    });
  });
  return { left: [...new Set(left)] };
}

/** Takes back what dry runs have changed, also one that was killed. `diff` can still show it. */
export function endDryRuns(memory: Memory, warn: Warn = () => {}): void {
  const open = memory.db.all<{ id: string; status: string }>(
    `SELECT id, status FROM runs
     WHERE json_extract(setup, '$.isDry') AND status NOT IN ('previewed', 'undone', 'applied')`,
  );
  for (const { id, status } of open) {
    recover(memory.tree, liveEntries(memory, id), `the edit of dry run ${id}`, warn, {
      isRoutine: status !== "running",
      keep: () => setRunStatus(memory, id, "applied"),
      takeBack() {
        const { left } = setAside(memory, id, 0);
        setRunStatus(memory, id, "previewed");
        return left;
      },
    });
  }
}

interface Remedy {
  keep(): void;
  /** Returns the files that were left. */
  takeBack(): string[];
  /** The user expects the edit to go, and needs no telling. */
  isRoutine?: boolean;
}

function recover(tree: Tree, entries: StoredEntry[], what: string, warn: Warn, remedy: Remedy): string[] {
  const files = byFile(entries);
  const named = (paths: string[]) => paths.join(", ");
  const present = files.filter((file) => mayHold(file, readNow(tree, file)?.bytes));
  // All of it stays: `git commit -a` leaves out a new file that the committed ones need.
  if (isAdopted(tree, present)) {
    for (const entry of entries) tidy(tree, { ...entry, newFolder: undefined });
    remedy.keep();
    warn(`Left ${what} in ${named(present.map(({ path }) => path))}, since you have staged or committed it.`);
    return [];
  }
  const left = remedy.takeBack();
  const restored = present.map(({ path }) => path).filter((path) => !left.includes(path));
  if (restored.length > 0 && !remedy.isRoutine) warn(`Took back ${what} from ${named(restored)}.`);
  if (left.length > 0) warn(`${named(left)} may still hold ${what}: it could not be taken back.`);
  return left;
}

/** Whether git's index has come to hold one of these changes since it was made. */
function isAdopted({ root }: Tree, files: FileHistory[]): boolean {
  const blobs = stagedBlobs(
    root,
    files.map(({ path }) => path),
  );
  return files.some((file) => {
    const [then, now] = [file.entries[0]?.staged, blobs.get(file.path)];
    if (then === now) return false;
    const staged = now === undefined ? undefined : readBlob(root, now);
    return !sameBytes(without(file.entries, staged).bytes, staged);
  });
}

function mayHold({ entries }: FileHistory, bytes: Buffer | undefined): boolean {
  const taken = without(entries, bytes);
  return taken.stuck.length > 0 || !sameBytes(taken.bytes, bytes);
}
