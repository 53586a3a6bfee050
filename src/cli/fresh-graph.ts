import { existsSync } from "node:fs";
import { type Graph, type IndexSummary, openGraph } from "../graph/graph.js";
import type { Memory } from "../memory/memory.js";
import { stateFile, type Tree } from "../workspace/tree.js";
import type { Call } from "./command.js";
import { showProgress, warn } from "./terminal.js";

/** Runs work on the tree's memory. With none yet, none is made and none of its code is loaded. */
export async function withAnyMemory<Result>(
  tree: Tree,
  work: (memory: Memory) => Promise<Result>,
): Promise<Result | undefined> {
  if (!existsSync(stateFile(tree, "memory.db"))) return undefined;
  return (await import("../memory/memory.js")).withMemory(tree, warn, work);
}

/** Runs work on the graph, once it is up to date and has its learned links. */
export async function withFreshGraph<Result>(
  { tree, signal }: Pick<Call, "tree" | "signal">,
  work: (graph: Graph, report: IndexSummary) => Result | Promise<Result>,
): Promise<Result> {
  const graph = openGraph(tree);
  try {
    const report = await graph.refresh({ signal, onProgress: (done, total) => showProgress("Indexing", done, total) });
    await withAnyMemory(tree, async (memory) => (await import("../memory/anchors.js")).addLearnedLinks(graph, memory));
    return await work(graph, report);
  } finally {
    graph.close();
  }
}
