import { type Graph, type IndexSummary, openGraph } from "../graph/graph.js";
import type { Call } from "./command.js";
import { showProgress } from "./terminal.js";

/** Runs work on the graph, once it is up to date. */
export async function withFreshGraph<Result>(
  { tree, signal }: Pick<Call, "tree" | "signal">,
  work: (graph: Graph, report: IndexSummary) => Result | Promise<Result>,
): Promise<Result> {
  const graph = openGraph(tree);
  try {
    const report = await graph.refresh({ signal, onProgress: (done, total) => showProgress("Indexing", done, total) });
    return await work(graph, report);
  } finally {
    graph.close();
  }
}
