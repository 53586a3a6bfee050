import { languageOf } from "../graph/parse.js";
import type { SymbolKind } from "../graph/symbol.js";
import { isTestPath } from "../graph/test-paths.js";

const KIND_PRIORS: Record<SymbolKind, number> = {
  function: 1,
  method: 1,
  class: 0.8,
  interface: 0.7,
  enum: 0.7,
  type: 0.7,
  constant: 0.7,
  section: 0.6,
  module: 0.5,
};

/** Tests and documents repeat a task's words more than the code does, yet are seldom what has to change. */
export function filePrior(path: string): number {
  if (isTestPath(path)) return 0.2;
  return languageOf(path) && !/\.(md|mdx|markdown)$/i.test(path) ? 1 : 0.5;
}

export function kindPrior(kind: SymbolKind): number {
  return KIND_PRIORS[kind];
}
