import { wordsOf } from "../../graph/words.js";
import { bestMatches } from "../lexical.js";
import { sourceOf } from "../scene.js";
import { fileStem, lastName, ownerName, type Signal, Tally } from "../signal.js";

const MATCHES = 5;

/** From the documents that match the task to the code that they name. */
export const docs: Signal = {
  measure(scene, candidates) {
    const named = new Tally<string>();
    for (const { id, score } of bestMatches(scene, "text", MATCHES)) {
      const section = scene.graph.symbol(id);
      for (const word of new Set(section ? wordsOf(sourceOf(scene, section)) : [])) named.add(word, score ** 4);
    }
    return candidates.map((symbol) => ({
      symbol: Math.log1p(named.of(lastName(symbol))),
      owner: Math.log1p(named.of(ownerName(symbol))),
      file: Math.log1p(named.of(fileStem(symbol.path))),
    }));
  },
};
