import type { Graph } from "./graph.js";
import type { CodeSymbol } from "./symbol.js";

export interface Part extends CodeSymbol {
  parent: number;
  /** 0 for what is directly inside. */
  depth: number;
}

/** All that is inside a file or a symbol, with each part followed by its own. */
export function outlineOf(graph: Graph, whole: CodeSymbol, depth = 0): Part[] {
  return graph.edgesFrom(whole.id).flatMap(({ kind, target }) => {
    const part = kind === "contains" ? graph.symbol(target) : undefined;
    return part ? [{ ...part, parent: whole.id, depth }, ...outlineOf(graph, part, depth + 1)] : [];
  });
}
