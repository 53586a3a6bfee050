import { mentionedSymbols } from "../mentions.js";
import { raise, type Scores, type Signal } from "../query.js";

/** The symbols that the task names. */
export const names: Signal = {
  weight: 0.25,
  score(graph, { task }) {
    const scores: Scores = new Map();
    for (const { thing, share } of mentionedSymbols(graph, task)) raise(scores, thing.id, share);
    return scores;
  },
};
