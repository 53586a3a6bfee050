import type { CodeSymbol } from "../../graph/symbol.js";
import { termsOf } from "../../graph/words.js";
import { bm25 } from "../bm25.js";
import { bestMatches, lexical, type ScoredFile } from "../lexical.js";
import { type TermWeights, weighTerms } from "../query.js";
import { byCandidate, fileStem, largest, lastName, ownerName, relative, type Signal } from "../signal.js";

const NOMINEES = { source: 160, other: 6 };
/** The likeliest files also put forward this many of their own best symbols, however the rest of the tree scores. */
const FROM_BEST_FILES = [30, 24, 18, 12, 10, 8, 6, 6, 6, 6, 6, 6, 4, 4, 4, 4];

/** Fielded BM25 over symbols and files: for the whole query, and for its title, prose and code apart. */
export const words: Signal = {
  nominate(scene) {
    const { top, within } = scene;
    const source = bestMatches(scene, "source", Math.max(top, NOMINEES.source), within);
    const others = Math.max(NOMINEES.other, top - source.length);
    const bestFiles = lexical(scene)
      .files.filter(({ role, path, score }) => role === "source" && score.file > 0 && within(path))
      .sort((a, b) => b.score.file - a.score.file)
      .slice(0, FROM_BEST_FILES.length);
    const matches = [
      ...source,
      ...bestMatches(scene, "test", others, within),
      ...bestMatches(scene, "text", others, within),
    ];
    return [...matches.map(({ id }) => id), ...bestFiles.flatMap(bestSymbolsOf)];
  },

  measure(scene, candidates) {
    const { matches, files, byPath } = lexical(scene);
    const { title, prose, code, all } = scene.text;
    const placed = candidates.map((symbol) => ({ symbol, file: byPath.get(symbol.path) as ScoredFile }));
    const source = files.filter(({ role }) => role === "source");

    /** Scores as shares of the best in the source, since a test that repeats the task would dwarf them all. */
    const againstSource = (values: number[]) => {
      const best = largest(values.filter((_, at) => placed[at]?.file.role === "source")) || largest(values) || 1;
      return values.map((value) => Math.min(2, value / best));
    };
    const scoredBy = (weights: TermWeights) => {
      const score = bm25(matches, weights);
      const scores = new Map([...new Set(placed.map(({ file }) => file))].map((file) => [file, score(file)]));
      return {
        symbol: againstSource(
          placed.map(({ symbol, file }) => scores.get(file)?.symbols[symbol.id - file.firstSymbolId] ?? 0),
        ),
        file: againstSource(placed.map(({ file }) => scores.get(file)?.file ?? 0)),
      };
    };
    const [inTitle, inProse, inCode] = [weighTerms(title), weighTerms(prose), weighTerms(code)];
    const [byTitle, byProse, byCode] = [scoredBy(inTitle), scoredBy(inProse), scoredBy(inCode)];

    const rarity = new Map(matches.terms.map((term, at) => [term, matches.symbolRarity[at] ?? 0]));
    const inAll = weighTerms(all);
    /** How much of a name the text holds, and how rare that part is. */
    const overlap = (nameOf: (symbol: CodeSymbol) => string, text: TermWeights) => {
      const found = candidates.map((symbol) => {
        const terms = termsOf(nameOf(symbol));
        const shared = terms.filter((term) => text.has(term));
        const weight = shared.reduce((sum, term) => sum + (rarity.get(term) ?? 0) * (text.get(term) ?? 0), 0);
        return { share: shared.length / Math.max(1, terms.length), weight };
      });
      return { share: found.map(({ share }) => share), weight: relative(found.map(({ weight }) => weight)) };
    };
    const stem = ({ path }: CodeSymbol) => fileStem(path);
    const [name, nameInTitle] = [overlap(lastName, inAll), overlap(lastName, inTitle)];
    const [owner, ownerInTitle] = [overlap(ownerName, inAll), overlap(ownerName, inTitle)];
    const [file, fileInTitle] = [overlap(stem, inAll), overlap(stem, inTitle)];

    const own = placed.map(({ symbol, file }) => file.score.symbols[symbol.id - file.firstSymbolId] ?? 0);
    const fileScores = placed.map(({ file }) => file.score.file);
    const sourceOwn = own.filter((_, at) => placed[at]?.file.role === "source");
    const sourceFiles = source.map(({ score }) => score.file);
    return byCandidate({
      symbol: againstSource(own),
      symbolOfAll: relative(own),
      symbolRank: own.map((score) => rankAmong(sourceOwn, score)),
      file: againstSource(fileScores),
      fileRank: fileScores.map((score) => rankAmong(sourceFiles, score)),
      bestInFile: againstSource(placed.map(({ file }) => file.bestSymbol)),
      shareOfBestInFile: placed.map(({ file }, at) => (own[at] ?? 0) / (file.bestSymbol || 1)),
      rankInFile: placed.map(({ file }, at) => rankAmong(file.score.symbols, own[at] ?? 0)),
      title: byTitle.symbol,
      titleFile: byTitle.file,
      prose: byProse.symbol,
      proseFile: byProse.file,
      code: byCode.symbol,
      codeFile: byCode.file,
      name: name.share,
      nameWeight: name.weight,
      nameInTitle: nameInTitle.share,
      nameInTitleWeight: nameInTitle.weight,
      owner: owner.weight,
      ownerInTitle: ownerInTitle.weight,
      fileName: file.share,
      fileNameWeight: file.weight,
      fileNameInTitle: fileInTitle.share,
      fileNameInTitleWeight: fileInTitle.weight,
      pathWeight: overlap(({ path }) => path.replace(/\.\w+$/, ""), inAll).weight,
      isBrief: candidates.map(() => 1 / Math.sqrt(1 + matches.terms.length)),
    });
  },
};

function bestSymbolsOf({ firstSymbolId, score }: ScoredFile, rank: number): number[] {
  const scored = Array.from(score.symbols, (own, place) => ({ own, id: firstSymbolId + place }));
  const best = scored.filter(({ own }) => own > 0).sort((a, b) => b.own - a.own);
  return best.slice(0, FROM_BEST_FILES[rank]).map(({ id }) => id);
}

/** The logarithm of a score's place, which tells first from fifth better than the score does. */
function rankAmong(scores: ArrayLike<number>, score: number): number {
  let better = 0;
  for (let at = 0; at < scores.length; at++) if ((scores[at] ?? 0) > score) better++;
  return Math.log1p(better);
}
