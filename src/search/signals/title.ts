import { type Term, termsOf, wordsOf } from "../../graph/words.js";
import { lexical, termsHeldBy } from "../lexical.js";
import { weighTerms } from "../query.js";
import { fileStem, ownerName, type Signal } from "../signal.js";

/** How much of the task's first line a symbol accounts for. Unlike BM25, this tells a good best match from a poor one. */
export const title: Signal = {
  measure(scene, candidates) {
    const { rarity } = lexical(scene);
    const weights = [...weighTerms(scene.text.title)].map(([term, weight]) => ({
      term,
      weight: weight * rarity(term),
    }));
    const whole = weights.reduce((sum, { weight }) => sum + weight, 0) || 1;
    const shareIn = (terms: readonly Term[]) =>
      weights.reduce((sum, { term, weight }) => sum + (terms.includes(term) ? weight : 0), 0) / whole;
    const words = new Set(wordsOf(scene.text.title.toLowerCase()));
    return candidates.map((symbol) => {
      const inLabel = termsOf(`${symbol.path} ${symbol.name}`);
      return {
        inLabel: shareIn(inLabel),
        inSymbol: shareIn([...inLabel, ...termsHeldBy(scene, symbol)]),
        namesOwner: +words.has(ownerName(symbol).toLowerCase()),
        namesFile: +words.has(fileStem(symbol.path).toLowerCase().replace(/^_/, "")),
      };
    });
  },
};
