import { formatPatch } from "../../edit/patch.js";
import { bestAttempt, keptChanges, keptPaths, presentChanges } from "../../memory/journal.js";
import { withMemory } from "../../memory/memory.js";
import { findRun, listRuns } from "../../memory/runs.js";
import { describeReversal, type Reversal, redoRun, undoRun } from "../../memory/undo.js";
import { withWriter } from "../../memory/writer.js";
import type { Tree } from "../../workspace/tree.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { out, plain, showPatch, warn } from "../terminal.js";

const TITLE_LENGTH = 70;

export async function runs({ tree }: Call): Promise<Answer> {
  const list = await withMemory(tree, warn, (memory) =>
    listRuns(memory).map(({ id, kind, status, startedAt, task }) => {
      const changedFiles = keptPaths(memory, id);
      return { runId: id, kind, status, startedAt, task, changedFiles };
    }),
  );
  const lines = list.map(({ runId, status, startedAt, task }) => {
    const title = plain(task).split("\n", 1)[0]?.slice(0, TITLE_LENGTH);
    return `${out.bold(runId)}  ${out.dim(new Date(startedAt).toLocaleString("sv").slice(0, 16))}  ${status.padEnd(11)}  ${title}`;
  });
  return { json: { runs: list }, text: lines.join("\n") || "No runs yet." };
}

export async function diff({ tree, args: [id] }: Call): Promise<Answer> {
  return withMemory(tree, warn, (memory) => {
    const run = findRun(memory, id);
    const kept = keptChanges(memory, run.id);
    const changes = kept.length > 0 || run.status === "undone" ? kept : bestAttempt(memory, run.id);
    if (changes.length === 0) warn(`Run ${run.id} has no changes.`);
    else if (kept.length === 0) warn(`Run ${run.id} kept nothing. This is its best attempt, which is not in the tree.`);
    const applied = presentChanges(memory, run.id).length > 0;
    if (kept.length > 0 && !applied) warn(`The changes of run ${run.id} are no longer in the tree.`);
    const patch = formatPatch(changes);
    const changedFiles = changes.map(({ path }) => path);
    return { json: { runId: run.id, applied, changedFiles, diff: patch }, text: showPatch(patch) };
  });
}

export function undo({ tree, args: [id] }: Call): Promise<Answer> {
  return withWriter(tree, warn, (memory) => answerTo(tree, undoRun(memory, id), "take back"));
}

export function redo({ tree, args: [id] }: Call): Promise<Answer> {
  return withWriter(tree, warn, (memory) => answerTo(tree, redoRun(memory, id), "put back"));
}

function answerTo(tree: Tree, reversal: Reversal, verb: "take back" | "put back"): Answer {
  const exit = reversal.left.length > 0 ? EXIT.no : EXIT.done;
  return { json: reversal, text: plain(describeReversal(tree, reversal, verb)), exit };
}
