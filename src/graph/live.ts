import type { Tree } from "../workspace/tree.js";
import { TreeWatcher } from "../workspace/watch.js";
import { indexInBackground } from "./background.js";
import { openDependency } from "./dependency.js";
import { EdgelessGraph } from "./edgeless.js";
import { graphOfFile } from "./file-graph.js";
import { type Graph, openGraph, type RefreshOptions } from "./graph.js";

/** A tree's graph for work that must not wait for more of the index than it needs. */
export interface LiveGraph {
  /** It may be empty or out of date until one of the rest has been awaited. */
  graph: Graph;
  /** Brings all of it up to date, however long that takes. */
  refresh(): Promise<void>;
  /** The same, but a long refresh is waited for only until its symbols and words are in. */
  refreshWords(): Promise<void>;
  /** False while a long refresh goes on. A short one is waited for. */
  isIndexed(): Promise<boolean>;
  /** A graph in which this place can be looked up. One that names its file waits for no index. */
  graphFor(place: string): Promise<Graph>;
  /** The graph of an installed dependency, if there is one of that name. */
  dependency(name: string): Promise<Graph | undefined>;
}

interface Indexing {
  signal?: AbortSignal;
  hasEdges?: boolean;
  onEvent?(event: { type: "progress"; label: string; done: number; total: number }): void;
  onRefresh?(graph: Graph): void;
}

export function openLiveGraph(tree: Tree, { signal, hasEdges = true, onEvent, onRefresh }: Indexing) {
  const graph = hasEdges ? openGraph(tree) : new EdgelessGraph(tree);
  const showing = (what = ""): RefreshOptions => ({
    signal,
    onProgress: (done, total, stage) => onEvent?.({ type: "progress", label: `${stage} ${what}`.trim(), done, total }),
  });
  const background = indexInBackground(tree, showing());
  const watcher = new TreeWatcher(tree);
  const dependencies = new Map<string, Graph | undefined>();

  const live: LiveGraph = {
    graph,
    async refresh() {
      await background.wait("edges");
      await graph.refresh({ ...showing(), watcher });
      onRefresh?.(graph);
    },
    async refreshWords() {
      await background.wait("words");
      if (background.isOver()) await live.refresh();
    },
    async isIndexed() {
      await background.wait("briefly");
      return background.isOver();
    },
    async graphFor(place) {
      const ofFile = (await live.isIndexed()) ? undefined : await graphOfFile(tree, place);
      if (!ofFile) await live.refresh();
      return ofFile ?? graph;
    },
    async dependency(name) {
      if (!dependencies.has(name)) dependencies.set(name, openDependency(tree, name));
      const found = dependencies.get(name);
      await found?.refresh(showing(name));
      return found;
    },
  };
  const close = async () => {
    watcher.close();
    for (const open of [graph, ...dependencies.values()]) open?.close();
    await background.release();
  };
  return { ...live, close };
}
