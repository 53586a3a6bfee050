import { search } from "../../search/search.js";
import { evidenceFor } from "../goal.js";
import type { Run } from "../run-context.js";
import { openFailures, type RunState } from "../state.js";
import type { Result } from "../steps.js";
import { asSuspects, mayEdit } from "../suspects.js";

const MOST_SUSPECTS = 15;

/** Ranks the code by the task, the open failures and what those tests ran. */
export async function rank(run: Run, state: RunState): Promise<Result> {
  const { graph, file } = run;
  const failures = evidenceFor(openFailures(state), state.tests?.failures ?? []);
  const traces = (await run.tester?.trace(failures)) ?? [];
  const query = { task: state.task, failures: [...state.round.clues, ...failures], traces };

  const find = (within: (path: string) => boolean) =>
    search(graph, query, { top: MOST_SUSPECTS, signals: run.policy.signals, within });
  const inFile = file === undefined ? [] : find((path) => path === file);
  const started = file !== undefined && inFile.length === 0 ? graph.symbolsIn(file) : inFile;
  const ranked = [...started, ...find((path) => path !== file && mayEdit(run, state, path))].slice(0, MOST_SUSPECTS);
  if (ranked.length === 0) {
    run.emit({ type: "notice", text: "No code matches the task. Name a symbol in it, or a file with --file." });
  }

  return { move: "rank", suspects: asSuspects(graph.tree, ranked, query) };
}
