import { mentionedFiles } from "../mentions.js";
import { raise, type Scores, type Signal } from "../query.js";

const REST_OF_FILE = 0.5;

/** The files that the task names, and above all the symbols in its stack frames. */
export const paths: Signal = {
  weight: 0.3,
  score(graph, { task }) {
    const scores: Scores = new Map();
    for (const { thing, share } of mentionedFiles(graph, task)) {
      for (const { id } of graph.symbolsIn(thing.path)) raise(scores, id, share * REST_OF_FILE);
      const framed = thing.line === undefined ? undefined : graph.symbolAt(thing.path, thing.line);
      if (framed) raise(scores, framed.id, share);
    }
    return scores;
  },
};
