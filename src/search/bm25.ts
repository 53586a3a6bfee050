import type { Graph } from "../graph/graph.js";
import { COUNT_MASK, IN_NAME, readTerms, type TermBlock } from "../graph/terms.js";
import type { Term } from "../graph/words.js";
import type { TermWeights } from "./query.js";
import { type Role, roleOf } from "./roles.js";

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.6;
/** A term in the symbol's name or its file's path counts as this many in its body. */
const NAME_WEIGHT = 3;
const LOW_BITS = 0xffff;

export interface MatchedFile {
  path: string;
  role: Role;
  firstSymbolId: number;
  block: TermBlock;
  length: number;
  /** In pairs: a term's place in `Matches.terms`, and its first posting in the block. */
  hits: number[];
}

/** Where a query's terms occur, and how rare each is. They can then be weighed in any number of ways. */
export interface Matches {
  terms: Term[];
  files: MatchedFile[];
  symbolRarity: number[];
  fileRarity: number[];
  meanSymbolLength: number;
  meanFileLength: number;
}

export interface FileScore {
  file: number;
  /** By the symbol's place in its file. */
  symbols: Float32Array;
}

/** Rarity is reckoned in code alone: a thousand translation files must not make a word look common, or rare. */
export function findMatches(graph: Graph, wanted: Iterable<Term>): Matches {
  const terms = [...wanted].sort((a, b) => a - b);
  const hitsIn = hitFinder(terms);
  const files = graph.termBlocks().map(({ path, firstSymbolId, block: bytes }): MatchedFile => {
    const block = readTerms(bytes);
    let length = 0;
    for (let place = 0; place < block.lengths.length; place++) length += block.lengths[place] ?? 0;
    return { path, role: roleOf(path), firstSymbolId, block, length, hits: hitsIn(block) };
  });

  const source = files.filter(({ role }) => role === "source");
  const counted = source.length > 0 ? source : files;
  const symbolsWith = terms.map(() => 0);
  const filesWith = terms.map(() => 0);
  let symbolCount = 0;
  let totalLength = 1;
  for (const { block, hits, length } of counted) {
    symbolCount += block.lengths.length;
    totalLength += length;
    for (let hit = 0; hit < hits.length; hit += 2) {
      const term = hits[hit] ?? 0;
      const from = hits[hit + 1] ?? 0;
      symbolsWith[term] = (symbolsWith[term] ?? 0) + runEnd(block, from) - from;
      filesWith[term] = (filesWith[term] ?? 0) + 1;
    }
  }
  return {
    terms,
    files,
    symbolRarity: symbolsWith.map((found) => rarity(found, symbolCount)),
    fileRarity: filesWith.map((found) => rarity(found, counted.length)),
    meanSymbolLength: totalLength / symbolCount,
    meanFileLength: totalLength / counted.length,
  };
}

/** Fielded BM25 of a file and of each of its symbols. */
export function bm25(matches: Matches, weights: TermWeights): (file: MatchedFile) => FileScore {
  const weigh = (rarities: number[]) => matches.terms.map((term, at) => (weights.get(term) ?? 0) * (rarities[at] ?? 0));
  const symbolWeights = weigh(matches.symbolRarity);
  const fileWeights = weigh(matches.fileRarity);

  return ({ block, hits, length }) => {
    const symbols = new Float32Array(block.lengths.length);
    let file = 0;
    let fromPath = 0;
    for (let hit = 0; hit < hits.length; hit += 2) {
      const term = hits[hit] ?? 0;
      const from = hits[hit + 1] ?? 0;
      const weight = symbolWeights[term] ?? 0;
      if (weight === 0) continue;
      const inPath = block.symbols[from] === 0 && (block.counts[from] ?? 0) >= IN_NAME ? NAME_WEIGHT : 0;
      // Every symbol gets this much for the path; one that has the term itself gets its own score instead.
      const pathAlone = weight * saturate(inPath, 1);
      let inFile = inPath;
      for (let at = from, end = runEnd(block, from); at < end; at++) {
        const place = block.symbols[at] ?? 0;
        const packed = block.counts[at] ?? 0;
        const count = (packed & COUNT_MASK) + (packed >= IN_NAME && place > 0 ? NAME_WEIGHT : 0);
        const own = weight * saturate(count + inPath, (block.lengths[place] ?? 0) / matches.meanSymbolLength);
        symbols[place] = (symbols[place] ?? 0) + own - pathAlone;
        inFile += count;
      }
      fromPath += pathAlone;
      file += (fileWeights[term] ?? 0) * saturate(inFile, length / matches.meanFileLength);
    }
    for (let place = 0; place < symbols.length; place++) symbols[place] = (symbols[place] ?? 0) + fromPath;
    return { file, symbols };
  };
}

/** For each of a file's symbols, the terms of the query that it holds. */
export function termsBySymbol({ terms }: Matches, { block, hits }: MatchedFile): Term[][] {
  const held = Array.from(block.lengths, (): Term[] => []);
  for (let hit = 0; hit < hits.length; hit += 2) {
    const from = hits[hit + 1] ?? 0;
    for (let at = from, end = runEnd(block, from); at < end; at++)
      held[block.symbols[at] ?? 0]?.push(terms[hits[hit] ?? 0] ?? 0);
  }
  return held;
}

/** One pass over the postings, which beats a binary search for each term. A term's low bits rule out nearly all. */
function hitFinder(terms: Term[]): (block: TermBlock) => number[] {
  const places = new Map(terms.map((term, place) => [term, place]));
  const mayBeWanted = new Uint8Array(LOW_BITS + 1);
  for (const term of terms) mayBeWanted[term & LOW_BITS] = 1;
  return (block) => {
    const hits = [];
    for (let at = 0, held = block.terms; at < held.length; at++) {
      const term = held[at] as Term;
      if (mayBeWanted[term & LOW_BITS] === 0) continue;
      const place = places.get(term);
      if (place !== undefined) hits.push(place, at);
      at = runEnd(block, at) - 1;
    }
    return hits;
  };
}

function runEnd({ terms }: TermBlock, from: number): number {
  let end = from + 1;
  while (end < terms.length && terms[end] === terms[from]) end++;
  return end;
}

function rarity(found: number, total: number): number {
  return Math.log(1 + (total - found + 0.5) / (found + 0.5));
}

function saturate(count: number, relativeLength: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relativeLength));
}
