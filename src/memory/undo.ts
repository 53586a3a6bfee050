import { existsSync } from "node:fs";
import { join } from "node:path";
import { KeyholeError } from "../errors.js";
import type { Tree } from "../workspace/tree.js";
import { keepChange, liveEntries, type TakenBack, takeBack } from "./journal.js";
import { readEntries, type StoredEntry } from "./journal-tables.js";
import type { Memory } from "./memory.js";
import { findRun, type RunRecord, type RunStatus, setRunStatus } from "./runs.js";

/** What the user's `undo` or `redo` did. */
export interface Reversal extends TakenBack {
  runId: string;
  /** Those of `left` whose journalled bytes do not match their hash. */
  damaged: string[];
}

/** Takes back the run whose id starts with `id`, or else the latest that is not undone. */
export function undoRun(memory: Memory, id?: string): Reversal {
  const run = findRun(memory, id, ({ status }) => status !== "undone" && status !== "previewed");
  return reverse(memory, run, liveEntries(memory, run.id), (trial, { left }) => {
    memory.db.run("UPDATE changes SET state = 'undo', run_status = ? WHERE id = ?", run.status, trial);
    if (left.length === 0) setRunStatus(memory, run.id, "undone");
  });
}

/** Takes back the undoing of a run, or else the latest `undo` that changed anything. */
export function redoRun(memory: Memory, id?: string): Reversal {
  const { db } = memory;
  const run = findRun(memory, id ?? undoneRuns(memory)[0] ?? nothingToRedo());
  const undos = "run_id = ? AND state = 'undo'";
  const { status } =
    db.get<{ status: RunStatus }>(
      `SELECT run_status AS status FROM changes WHERE ${undos} AND run_status <> 'undone' ORDER BY id DESC`,
      run.id,
    ) ?? run;
  // That the user has since reset a file to git's version does not mean that the run's lines are back in it.
  const entries = readEntries(db, undos, run.id).map((entry) => ({ ...entry, staged: undefined }));
  return reverse(memory, run, entries, (trial, { restored, left }) => {
    keepChange(memory, trial);
    if (run.status === "undone" && (restored.length > 0 || left.length === 0)) setRunStatus(memory, run.id, status);
  });
}

/** The runs that `redo` can put back, the one that was undone last first. */
export function undoneRuns({ db }: Memory): string[] {
  const sql = `SELECT run_id AS runId FROM changes JOIN change_files ON change_id = id
    WHERE state = 'undo' AND NOT undone GROUP BY run_id ORDER BY max(id) DESC`;
  return db.all<{ runId: string }>(sql).map(({ runId }) => runId);
}

function nothingToRedo(): never {
  throw new KeyholeError("input", "There is nothing to redo: `keyhole redo` puts back what `keyhole undo` took out.");
}

function reverse(
  memory: Memory,
  { id }: RunRecord,
  entries: StoredEntry[],
  settle: (trial: number, outcome: TakenBack) => void,
): Reversal {
  const damaged = new Set(entries.filter(({ isDamaged }) => isDamaged).map(({ path }) => path));
  return { runId: id, ...takeBack(memory, id, entries, settle), damaged: [...damaged] };
}

/** What an undo or a redo did, a file a line. `verb` is "take back" or "put back". */
export function describeReversal(
  { root }: Tree,
  { runId, restored, left, damaged }: Reversal,
  verb: "take back" | "put back",
): string {
  const why = (path: string) =>
    damaged.includes(path)
      ? "the journal's copy of it is damaged"
      : "its lines have changed since, so that has to be done by hand";
  const done = verb === "put back" ? verb : "restored";
  const lines = [
    ...restored.map((path) => `${existsSync(join(root, path)) ? done : "removed"} ${path}`),
    ...left.map((path) => `left ${path} as it is: ${why(path)}`),
  ];
  return lines.join("\n") || `Run ${runId} has nothing to ${verb}.`;
}
