import type { CodeSymbol } from "../graph/symbol.js";
import { kindAt } from "../graph/terms.js";
import type { Term } from "../graph/words.js";
import { bm25, type FileScore, findMatches, type MatchedFile, termsBySymbol } from "./bm25.js";
import { queryTerms } from "./query.js";
import type { Role } from "./roles.js";
import { perScene, type Scene } from "./scene.js";
import { largest } from "./signal.js";

export interface ScoredFile extends MatchedFile {
  score: FileScore;
  bestSymbol: number;
  held?: Term[][];
}

export interface WordMatch {
  id: number;
  file: ScoredFile;
  /** The symbol's own score blended with its file's; the best of a role is near 1. */
  score: number;
}

const FILE_SHARE = 0.35;
/** Tasks are mostly about what functions do, although a class or a module shares more of their words. */
const NON_FUNCTION = 0.8;

/** Every file's BM25 for the whole query: the first ranking, which the other signals build on. */
export const lexical = perScene(({ graph, text }) => {
  const terms = queryTerms(text);
  const matches = findMatches(graph, terms.keys());
  const score = bm25(matches, terms);
  const files = matches.files.map((file): ScoredFile => {
    const scored = score(file);
    return Object.assign(file, { score: scored, bestSymbol: largest(scored.symbols) });
  });
  const rarities = new Map(matches.terms.map((term, at) => [term, matches.symbolRarity[at] ?? 0]));
  const rarity = (term: Term) => rarities.get(term) ?? 0;
  return { matches, files, rarity, byPath: new Map(files.map((file) => [file.path, file])) };
});

/** The terms of the query that are on a symbol's own lines, or in its name. */
export function termsHeldBy(scene: Scene, { id, path }: CodeSymbol): Term[] {
  const { matches, byPath } = lexical(scene);
  const file = byPath.get(path);
  if (!file) return [];
  file.held ??= termsBySymbol(matches, file);
  return file.held[id - file.firstSymbolId] ?? [];
}

/** The best matches among the files of one role. */
export function bestMatches(
  scene: Scene,
  role: Role,
  count: number,
  within: (path: string) => boolean = () => true,
): WordMatch[] {
  const files = lexical(scene).files.filter((file) => file.role === role && file.bestSymbol > 0 && within(file.path));
  const bestFile = largest(files.map(({ score }) => score.file));
  const bestSymbol = largest(files.map((file) => file.bestSymbol));
  const blend = (file: ScoredFile, own: number) =>
    ((1 - FILE_SHARE) * own) / bestSymbol + (FILE_SHARE * file.score.file) / bestFile;

  const likeliest = files.sort((a, b) => blend(b, b.bestSymbol) - blend(a, a.bestSymbol)).slice(0, count);
  const found: WordMatch[] = [];
  for (const file of likeliest) {
    file.score.symbols.forEach((own, place) => {
      const kind = kindAt(file.block, place);
      const share = kind === "function" || kind === "method" || kind === "section" ? 1 : NON_FUNCTION;
      if (own > 0) found.push({ id: file.firstSymbolId + place, file, score: share * blend(file, own) });
    });
  }
  return found.sort((a, b) => b.score - a.score).slice(0, count);
}
