import { isTestPath } from "../../graph/test-paths.js";
import { raise, type Scores, type Signal, scaled } from "../query.js";
import { lineSuspicion } from "../suspicion.js";

/** What the failing tests ran and the passing ones did not. It finds wrong answers, which leave no frame behind. */
export const coverage: Signal = {
  weight: 3,
  score(graph, { traces = [] }) {
    const scores: Scores = new Map();
    for (const [path, lines] of lineSuspicion(traces)) {
      if (isTestPath(path)) continue;
      const symbols = graph.symbolsIn(path);
      for (const [line, suspicion] of lines) {
        const owner = symbols.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
        if (owner) raise(scores, owner.id, suspicion);
      }
    }
    return scaled(scores);
  },
};
