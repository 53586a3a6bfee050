import { folderOf } from "../../graph/languages/folders.js";
import { type CodeSymbol, symbolLabel } from "../../graph/symbol.js";
import { type Term, termsOf } from "../../graph/words.js";
import { bm25 } from "../bm25.js";
import { bestMatches, lexical, type ScoredFile, termsHeldBy } from "../lexical.js";
import { type TermWeights, weighTerms } from "../query.js";
import { byCandidate, fileStem, largest, lastName, ownerName, relative, type Signal, Tally } from "../signal.js";

const NOMINEES = { source: 160, other: 6 };
/** The likeliest files also put forward this many of their own best symbols, however the rest of the tree scores. */
const FROM_BEST_FILES = [30, 24, 18, 12, 10, 8, 6, 6, 6, 6, 6, 6, 4, 4, 4, 4];

/** A report opens with what is wrong, and closes with its author's guess at the cause. */
const END_CHARACTERS = 400;
const MARKED_AS_CODE = /`[^`\n]{1,80}`|\b(?=\w{0,64}(_|[a-z][A-Z]|\w\())\w+/g;

/** Fielded BM25 over symbols and files: for the whole query, and for each of its parts. */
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
    const { matches, files, byPath, rarity } = lexical(scene);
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
    const byMarked = scoredBy(weighTerms(`${title}\n${prose}`.match(MARKED_AS_CODE)?.join(" ") ?? ""));

    const inAll = weighTerms(all);
    /** How much of a name the text holds, and how rare that part is. */
    const overlap = (names: Term[][], text: TermWeights) => {
      const found = names.map((terms) => {
        const shared = terms.filter((term) => text.has(term));
        const weight = shared.reduce((sum, term) => sum + rarity(term) * (text.get(term) ?? 0), 0);
        return { share: shared.length / Math.max(1, terms.length), weight };
      });
      return { share: found.map(({ share }) => share), weight: relative(found.map(({ weight }) => weight)) };
    };
    const termsIn = (nameOf: (symbol: CodeSymbol) => string) => candidates.map((symbol) => termsOf(nameOf(symbol)));
    const inBoth = (names: Term[][]) => [overlap(names, inAll), overlap(names, inTitle)] as const;
    const [name, nameInTitle] = inBoth(termsIn(lastName));
    const [owner, ownerInTitle] = inBoth(termsIn(ownerName));
    const [file, fileInTitle] = inBoth(termsIn(({ path }) => fileStem(path)));

    const own = placed.map(({ symbol, file }) => file.score.symbols[symbol.id - file.firstSymbolId] ?? 0);
    const fileScores = placed.map(({ file }) => file.score.file);
    const sourceOwn = own.filter((_, at) => placed[at]?.file.role === "source");
    const sourceFiles = source.map(({ score }) => score.file);
    const folders = new Tally<string>();
    const bestFile = largest(sourceFiles) || 1;
    for (const { path, score } of source) folders.add(folderOf(path), (score.file / bestFile) ** 6);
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
      marked: byMarked.symbol,
      markedFile: byMarked.file,
      opening: scoredBy(weighTerms(`${title}\n${prose.slice(0, END_CHARACTERS)}`)).symbol,
      closing: scoredBy(weighTerms(prose.slice(-END_CHARACTERS))).symbol,
      rarest: candidates.map((symbol) => largest(termsHeldBy(scene, symbol).map(rarity))),
      folder: candidates.map(({ path }) => Math.log1p(folders.of(folderOf(path)))),
      labelWeight: overlap(termsIn(symbolLabel), inAll).weight,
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
      pathWeight: overlap(
        termsIn(({ path }) => path.replace(/\.\w+$/, "")),
        inAll,
      ).weight,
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
