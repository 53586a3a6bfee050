import { chooseGoal } from "../goal.js";
import type { Run } from "../run-context.js";
import type { RunState } from "../state.js";
import type { Result } from "../steps.js";
import { unusableSuite } from "../tester.js";

/** Runs the whole suite before anything changes, and picks the failures that the task is about. */
export async function survey({ tester, graph, settings, emit }: Run, { task }: RunState): Promise<Result> {
  const untested = (why: string): Result => {
    emit({ type: "notice", text: `${why} Going on without tests, so a change can only end as unverified.` });
    return { move: "survey", goal: [] };
  };
  if (!tester) return untested("No test command was found; name one with --test.");

  const baseline = await tester.run({ kind: "suite" });
  const problem = unusableSuite(tester, baseline);
  if (problem && (settings.test || baseline.status === "timeout")) throw problem;
  if (problem) return untested(problem.message);
  return { move: "survey", baseline, goal: chooseGoal(graph, task, baseline.failures).map(({ test }) => test) };
}
