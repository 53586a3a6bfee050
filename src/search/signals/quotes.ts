import { wordsOf } from "../../graph/words.js";
import { sourceOf } from "../scene.js";
import { byCandidate, relative, type Signal, Tally } from "../signal.js";

const LONGEST_PHRASE = 4;

/** Words that stand in the task and in the code in the same order and spelling: messages, calls and pasted lines. */
export const quotes: Signal = {
  measure(scene, candidates) {
    const asked = wordsOf(scene.text.all);
    const phrases = new Set(
      asked.flatMap((_, at) =>
        Array.from({ length: LONGEST_PHRASE }, (_, more) => asked.slice(at, at + more + 1).join(" ")),
      ),
    );
    const found = candidates.map((symbol) => sharedPhrases(wordsOf(sourceOf(scene, symbol)), phrases));
    const holders = new Tally<string>();
    for (const phrase of found.flatMap((bySize) => bySize.flatMap((set) => [...set]))) holders.add(phrase, 1);

    // A phrase that many candidates share picks out none of them.
    const weigh = (size: number, counts: (phrase: string) => boolean = () => true) =>
      found.map((bySize) =>
        [...(bySize[size - 1] ?? [])].reduce((sum, phrase) => sum + (counts(phrase) ? 1 / holders.of(phrase) : 0), 0),
      );
    const inTitle = (phrase: string) => scene.text.title.includes(phrase);
    const isIdentifier = (word: string) => /_|[a-z][A-Z]/.test(word);
    const long = weigh(LONGEST_PHRASE);
    const longInFile = new Tally<string>();
    for (const [at, { path }] of candidates.entries()) longInFile.raise(path, long[at] ?? 0);
    return byCandidate({
      words: relative(weigh(1)),
      titleWords: weigh(1, inTitle).map(Math.log1p),
      identifiers: weigh(1, isIdentifier).map(Math.log1p),
      pairs: weigh(2).map(Math.log1p),
      pairsOfBest: relative(weigh(2)),
      triples: weigh(3).map(Math.log1p),
      long: long.map(Math.log1p),
      longInFile: candidates.map(({ path }) => Math.log1p(longInFile.of(path))),
    });
  },
};

/** The phrases that the words hold, by their length. */
function sharedPhrases(words: string[], phrases: Set<string>): Set<string>[] {
  const bySize = Array.from({ length: LONGEST_PHRASE }, () => new Set<string>());
  for (let at = 0; at < words.length; at++) {
    let phrase = words[at] ?? "";
    for (let size = 1; size <= LONGEST_PHRASE && phrases.has(phrase); size++) {
      bySize[size - 1]?.add(phrase);
      phrase += ` ${words[at + size] ?? ""}`;
    }
  }
  return bySize;
}
