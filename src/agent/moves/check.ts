import { undoChanges } from "../../memory/journal.js";
import { compareReports } from "../../verify/compare.js";
import type { Run } from "../run-context.js";
import type { RunState } from "../state.js";
import type { Result } from "../steps.js";

/** Before a run stops part-way, the whole suite judges the edits that it kept. If they break a test, they go. */
export async function check({ id, memory, tester, emit }: Run, { tests }: RunState): Promise<Result> {
  const report = await tester?.run({ kind: "suite" });
  const broken = tests && report ? compareReports(tests, report).broken : [];
  if (broken.length > 0) {
    undoChanges(memory, id);
    emit({ type: "notice", text: `The edits kept so far break ${broken[0]}, so they were taken back.` });
  }
  return { move: "check", broken };
}
