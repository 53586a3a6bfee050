import type { Graph } from "../graph/graph.js";
import type { Failure, Trace } from "../verify/report.js";

/** What is known about a task before any code is read. */
export interface Query {
  task: string;
  failures?: readonly Failure[];
  traces?: readonly Trace[];
}

/** Scores between 0 and 1, by symbol id. A symbol that is left out scores 0. */
export type Scores = Map<number, number>;

/** One kind of evidence that a symbol matters to a task. */
export interface Signal {
  weight: number;
  score(graph: Graph, query: Query): Scores;
}

export function raise(scores: Scores, id: number, score: number): void {
  if (score > (scores.get(id) ?? 0)) scores.set(id, score);
}

/** Scales the scores so that the best is 1. */
export function scaled(scores: Scores): Scores {
  let best = 0;
  for (const score of scores.values()) best = Math.max(best, score);
  for (const [id, score] of scores) scores.set(id, best > 0 ? score / best : 0);
  return scores;
}
