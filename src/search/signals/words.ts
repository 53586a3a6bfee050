import { kindAt } from "../../graph/terms.js";
import { type Term, termsOf } from "../../graph/words.js";
import { bm25 } from "../bm25.js";
import { filePrior, kindPrior } from "../prior.js";
import { type Query, type Signal, scaled } from "../query.js";

const TITLE_WEIGHT = 3;
const FILE_SHARE = 0.35;
const MOST_MATCHES = 1000;

/** The task's words, and those of its failures, in a symbol and in its file. */
export const words: Signal = {
  weight: 1,
  score(graph, query) {
    const files = bm25(graph, queryTerms(query));
    const bestFile = files.reduce((best, file) => Math.max(best, file.score), 0);
    const bestSymbol = files.reduce((best, file) => file.symbolScores.reduce((a, b) => Math.max(a, b), best), 0);
    const matches = files.flatMap(({ path, firstSymbolId, block, score, symbolScores }) => {
      const prior = filePrior(path);
      return Array.from(symbolScores, (own, place) => {
        const blended = own > 0 ? ((1 - FILE_SHARE) * own) / bestSymbol + (FILE_SHARE * score) / bestFile : 0;
        return { id: firstSymbolId + place, blended, likely: blended * prior * kindPrior(kindAt(block, place)) };
      }).filter(({ blended }) => blended > 0);
    });
    const best = matches.sort((a, b) => b.likely - a.likely).slice(0, MOST_MATCHES);
    return scaled(new Map(best.map(({ id, blended }) => [id, blended])));
  },
};

export function queryTerms({ task, failures = [] }: Query): Map<Term, number> {
  const counts = new Map<Term, number>();
  const text = [task, ...failures.slice(0, 3).flatMap(({ test, message }) => [test, message])].join("\n");
  for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  const title = new Set(termsOf(task.trimStart().split("\n", 1)[0] ?? ""));
  return new Map(
    [...counts].map(([term, count]) => [term, (1 + Math.log(count)) * (title.has(term) ? TITLE_WEIGHT : 1)]),
  );
}
