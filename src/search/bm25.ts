import type { Graph } from "../graph/graph.js";
import { COUNT_MASK, IN_NAME, readTerms, seekTerm, type TermBlock } from "../graph/terms.js";
import type { Term } from "../graph/words.js";

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
/** A term in the symbol's name or its file's path counts as this many in its body. */
const NAME_WEIGHT = 3;

export interface FileMatch {
  path: string;
  firstSymbolId: number;
  block: TermBlock;
  score: number;
  /** By the symbol's place in its file. */
  symbolScores: Float32Array;
}

/** Fielded BM25 of weighted terms, over symbols and over files. */
export function bm25(graph: Graph, query: Map<Term, number>): FileMatch[] {
  const terms = [...query.keys()].sort((a, b) => a - b);
  const symbolsWith = new Uint32Array(terms.length);
  const filesWith = new Uint32Array(terms.length);
  let symbolCount = 0;
  let totalLength = 0;

  const files = [];
  for (const { path, firstSymbolId, block: bytes } of graph.termBlocks()) {
    const block = readTerms(bytes);
    const hits = findHits(block, terms);
    for (const { term, from, to } of hits) {
      symbolsWith[term] = (symbolsWith[term] ?? 0) + to - from;
      filesWith[term] = (filesWith[term] ?? 0) + 1;
    }
    const length = block.lengths.reduce((sum, own) => sum + own, 0);
    symbolCount += block.lengths.length;
    totalLength += length;
    files.push({ path, firstSymbolId, block, hits, length });
  }

  const weigh = (found: Uint32Array, total: number) =>
    terms.map((term, at) => (query.get(term) ?? 0) * rarity(found[at] ?? 0, total));
  const symbolWeights = weigh(symbolsWith, symbolCount);
  const fileWeights = weigh(filesWith, files.length);

  return files.map(({ path, firstSymbolId, block, hits, length }) => {
    const symbolScores = new Float32Array(block.lengths.length);
    let score = 0;
    let pathScore = 0;
    for (const { term, from, to } of hits) {
      const weight = symbolWeights[term] ?? 0;
      const inPath = block.symbols[from] === 0 && (block.counts[from] ?? 0) >= IN_NAME ? NAME_WEIGHT : 0;
      const pathAlone = weight * saturate(inPath, 1);
      let inFile = inPath;
      for (let at = from; at < to; at++) {
        const place = block.symbols[at] ?? 0;
        const packed = block.counts[at] ?? 0;
        const count = (packed & COUNT_MASK) + (packed >= IN_NAME && place > 0 ? NAME_WEIGHT : 0);
        const relativeLength = ((block.lengths[place] ?? 0) * symbolCount) / totalLength;
        symbolScores[place] =
          (symbolScores[place] ?? 0) + weight * saturate(count + inPath, relativeLength) - pathAlone;
        inFile += count;
      }
      pathScore += pathAlone;
      score += (fileWeights[term] ?? 0) * saturate(inFile, (length * files.length) / totalLength);
    }
    return { path, firstSymbolId, block, score, symbolScores: symbolScores.map((own) => own + pathScore) };
  });
}

/** The run of postings of each query term that the file holds; `term` is its place in the sorted query. */
function findHits(block: TermBlock, terms: Term[]): { term: number; from: number; to: number }[] {
  const hits = [];
  let to = 0;
  for (let term = 0; term < terms.length; term++) {
    const wanted = terms[term] ?? 0;
    const from = seekTerm(block, wanted, to);
    for (to = from; block.terms[to] === wanted; ) to++;
    if (to > from) hits.push({ term, from, to });
  }
  return hits;
}

function rarity(found: number, total: number): number {
  return Math.log(1 + (total - found + 0.5) / (found + 0.5));
}

function saturate(count: number, relativeLength: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relativeLength));
}
