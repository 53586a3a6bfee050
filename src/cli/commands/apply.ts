import { formatPatch } from "../../edit/patch.js";
import { describeDoubt } from "../../edit/proposal.js";
import { proposeEdit } from "../../edit/propose.js";
import { resolveTarget } from "../../edit/target.js";
import { KeyholeError } from "../../errors.js";
import { beginChange, type FileChange, keepChange } from "../../memory/journal.js";
import type { Memory } from "../../memory/memory.js";
import { createRun, setRunStatus } from "../../memory/runs.js";
import { withWriter } from "../../memory/writer.js";
import { fromHere } from "../../workspace/tree.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { readInput } from "../input.js";
import { showPatch, warn } from "../terminal.js";

export async function apply(call: Call<{ target?: string }>): Promise<Answer> {
  const { target } = call.flags;
  if (process.stdin.isTTY) throw new KeyholeError("input", "Pipe a model's reply in: keyhole apply < reply.md");
  const reply = await readInput("-", call.signal);
  try {
    return await withWriter(call.tree, warn, async (memory) => {
      const proposal = await withFreshGraph(call, async (graph) =>
        proposeEdit(graph, reply, {
          target: target === undefined ? undefined : await resolveTarget(graph, fromHere(call.tree, target)),
        }),
      );
      if (!proposal.ok) throw new KeyholeError("refused", proposal.error);
      const { changes, notes, doubts } = proposal;
      const changedFiles = changes.map(({ path }) => path);
      const runId = record(memory, changedFiles.join(", "), changes);
      [...notes, ...doubts.map(describeDoubt)].forEach(warn);
      return { json: { applied: true, changedFiles, runId, doubts }, text: showPatch(formatPatch(changes)) };
    });
  } catch (error) {
    if (!(error instanceof KeyholeError && error.kind === "refused")) throw error;
    warn(error.message);
    return { json: { applied: false, changedFiles: [], error: error.message }, text: "", exit: EXIT.no };
  }
}

/** An `apply` is listed with the runs, so that `diff` and `undo` work on it. */
function record(memory: Memory, title: string, changes: FileChange[]): string {
  const { id } = createRun(memory, "apply", title);
  const change = beginChange(memory, id, changes);
  memory.db.transaction(() => {
    keepChange(memory, change);
    setRunStatus(memory, id, "applied");
  });
  return id;
}
