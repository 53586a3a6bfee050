import { reachedFrom } from "../../graph/walk.js";
import { MOST_FAILURES, testSymbols } from "../failing-tests.js";
import { type Scores, type Signal, scaled } from "../query.js";

const DEPTH = 5;

/** What the failing tests reach in the graph: the nearer, and the more of them that reach it, the likelier. */
export const reach: Signal = {
  weight: 0.8,
  score(graph, { failures = [] }) {
    const scores: Scores = new Map();
    for (const failure of failures.slice(0, MOST_FAILURES)) {
      const starts = testSymbols(graph, failure).map(({ id }) => id);
      for (const [id, distance] of reachedFrom(graph, starts, { depth: DEPTH })) {
        if (distance > 0) scores.set(id, (scores.get(id) ?? 0) + 1 / (1 + distance));
      }
    }
    return scaled(scores);
  },
};
