import type { RunReport } from "./agent/events.js";
import { type RunOptions, startRun } from "./agent/run.js";
import { type Pack, type PackOptions, packContext } from "./context/pack.js";
import { policyNamed } from "./context/policies.js";
import { underPolicy } from "./context/policy.js";
import type { Graph, IndexSummary } from "./graph/graph.js";
import { withLinkedGraph } from "./memory/fresh-graph.js";
import { type PreparedSearch, prepareTask } from "./search/prepare.js";
import { type Ranked, search } from "./search/search.js";
import { setUpSearch } from "./search/setup.js";
import { settingsWithNotice } from "./settings/noticed.js";
import { openTree, type Tree } from "./workspace/tree.js";

/** A working tree. Each call reads the settings and brings the index up to date, so there is nothing to close. */
export interface Project {
  tree: Tree;
  index(): Promise<IndexSummary>;
  search(task: string, options?: { top?: number }): Promise<Ranked[]>;
  context(task: string, budget: number): Promise<Pack>;
  run(task: string, options: RunOptions): Promise<RunReport>;
}

export function openProject(folder: string, warn: (text: string) => void = console.warn): Project {
  const tree = openTree(folder);
  const withTask = <Result>(
    task: string,
    work: (graph: Graph, prepared: PreparedSearch, packing: () => PackOptions) => Promise<Result>,
  ) =>
    withLinkedGraph(tree, { warn }, async (graph) => {
      const settings = settingsWithNotice(tree.root, {}, warn);
      const setup = await setUpSearch(tree, settings, warn);
      return work(graph, await prepareTask(graph, task, setup, warn), () =>
        underPolicy(setup, policyNamed(settings.policy)),
      );
    });

  return {
    tree,
    index: () => withLinkedGraph(tree, { warn }, (_, summary) => summary),
    search: (task, { top } = {}) =>
      withTask(task, (graph, { query, options }) => search(graph, query, { ...options, top })),
    context: (task, budget) =>
      withTask(task, (graph, { query }, packing) => packContext(graph, query, budget, packing())),
    run: (task, options) => startRun(tree, task, options),
  };
}
