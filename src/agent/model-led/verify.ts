import { latestChange } from "../../memory/journal.js";
import type { Done } from "../loop.js";
import { testProgress } from "../progress.js";
import type { Run } from "../run-context.js";
import type { RunState } from "../state.js";
import { paragraphs } from "../wording.js";
import { entriesOf, fromLog } from "./handoff.js";
import { hasCallersToUpdate } from "./plan.js";
import { resultsRoom } from "./room.js";

/** Tests an item that the model calls done. One that breaks a test is sent back, once: a later item may be what mends it. */
export async function verify(run: Run, state: RunState): Promise<Done> {
  const { work } = state;
  const mark = Math.max(work.mark, latestChange(run.memory, run.id));
  const isWaiting = hasCallersToUpdate(work);
  const progress = mark > work.mark ? await testProgress(run, state, resultsRoom(run.model.window) / 2) : undefined;
  if (progress?.breaks && !isWaiting && work.objections.length === 0) {
    const advice = "Mend that. If a later step of the plan will, say done again.";
    return { move: "verify", results: paragraphs(progress.text, advice) };
  }

  const logged = fromLog(state);
  // With no item at hand the task goes on, so all that is done is what the log says.
  const what = work.current === undefined ? logged.done : logged.goal;
  const done = work.claim ? `${what} (${work.claim})` : what;
  // An item that changed nothing was there to find something out.
  const learned = work.claim && mark === work.mark ? [work.claim] : [];
  const finished = { handoff: { ...logged, done, learned, tried: "", next: "" }, mark };
  const results =
    progress?.breaks && isWaiting ? "Some tests fail until the callers are updated." : (progress?.text ?? "");
  return { move: "verify", results, finished, learned: entriesOf(run, state, finished.handoff) };
}
