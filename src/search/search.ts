import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { filePrior, kindPrior } from "./prior.js";
import type { Query, Scores } from "./query.js";
import { ALL_SIGNALS, SIGNALS, type SignalName } from "./signals.js";

export interface Ranked extends CodeSymbol {
  score: number;
}

export interface SearchOptions {
  top?: number;
  signals?: readonly SignalName[];
  /** Only symbols in files that pass this. */
  within?(path: string): boolean;
}

/** The symbols that a task most likely concerns, best first. */
export function search(graph: Graph, query: Query, options: SearchOptions = {}): Ranked[] {
  const { top = 10, signals = ALL_SIGNALS, within = () => true } = options;
  const totals: Scores = new Map();
  for (const signal of signals.map((name) => SIGNALS[name])) {
    for (const [id, score] of signal.score(graph, query)) totals.set(id, (totals.get(id) ?? 0) + signal.weight * score);
  }
  return [...totals]
    .flatMap(([id, total]) => {
      const symbol = graph.symbol(id);
      return symbol && within(symbol.path)
        ? { ...symbol, score: total * filePrior(symbol.path) * kindPrior(symbol.kind) }
        : [];
    })
    .sort((a, b) => b.score - a.score || a.path.localeCompare(b.path) || a.startLine - b.startLine)
    .slice(0, top);
}
