import { isTestPath } from "../../graph/test-paths.js";
import { MOST_FAILURES } from "../failing-tests.js";
import { raise, type Scores, type Signal } from "../query.js";

const FADE_PER_FRAME = 0.7;

/** Where the failing tests crashed, innermost frame first. */
export const frames: Signal = {
  weight: 1,
  score(graph, { failures = [] }) {
    const scores: Scores = new Map();
    for (const failure of failures.slice(0, MOST_FAILURES)) {
      const inward = failure.frames.filter(({ path }) => !isTestPath(path));
      for (const [depth, { path, line }] of inward.reverse().entries()) {
        const symbol = graph.symbolAt(path, line);
        if (symbol) raise(scores, symbol.id, FADE_PER_FRAME ** depth);
      }
    }
    return scores;
  },
};
