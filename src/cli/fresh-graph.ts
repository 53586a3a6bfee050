import type { Graph, IndexSummary } from "../graph/graph.js";
import { withLinkedGraph } from "../memory/fresh-graph.js";
import type { Call } from "./command.js";
import { showProgress, warn } from "./terminal.js";

/** Runs work on the graph once it is up to date, and shows the progress of that. */
export function withFreshGraph<Result>(
  { tree, signal }: Pick<Call, "tree" | "signal">,
  work: (graph: Graph, report: IndexSummary) => Result | Promise<Result>,
): Promise<Result> {
  const onProgress = (done: number, total: number, stage: string) => showProgress(stage, done, total);
  return withLinkedGraph(tree, { signal, warn, onProgress }, work);
}
