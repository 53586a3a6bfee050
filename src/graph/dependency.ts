import { cpSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheFolder } from "../settings/folders.js";
import { findDependency } from "../workspace/dependencies.js";
import { fingerprint } from "../workspace/fingerprint.js";
import type { Tree } from "../workspace/tree.js";
import { EdgelessGraph } from "./edgeless.js";
import { type Graph, openGraph } from "./graph.js";

/** The graph of an installed dependency, not yet refreshed. Its index is in the user's cache: nothing is written to it. */
function openDependency(tree: Tree, name: string): Graph | undefined {
  const place = findDependency(tree, name);
  if (place === undefined) return undefined;
  const stateFolder = join(cacheFolder(), "dependencies", `${basename(place)}-${fingerprint(place)}`);
  if (statSync(place).isDirectory()) return openGraph({ root: place, stateFolder });
  const root = join(stateFolder, "source");
  cpSync(place, join(root, basename(place)));
  return openGraph({ root, stateFolder });
}

interface Indexing {
  signal?: AbortSignal;
  hasEdges: boolean;
  onProgress(progress: { label: string; done: number; total: number }): void;
}

/** A tree's graph, and those of its dependencies as they are asked for. */
export function openGraphs(tree: Tree, { signal, hasEdges, onProgress }: Indexing) {
  const graph = hasEdges ? openGraph(tree) : new EdgelessGraph(tree);
  const dependencies = new Map<string, Graph | undefined>();
  const index = (which: Graph, label: string) =>
    which.refresh({ signal, onProgress: (done, total) => onProgress({ label, done, total }) });
  return {
    graph,
    refresh: () => index(graph, "Indexing"),
    async dependency(name: string): Promise<Graph | undefined> {
      if (!dependencies.has(name)) dependencies.set(name, openDependency(tree, name));
      const found = dependencies.get(name);
      if (found) await index(found, `Indexing ${name}`);
      return found;
    },
    close() {
      for (const open of [graph, ...dependencies.values()]) open?.close();
    },
  };
}
