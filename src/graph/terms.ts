import type { ParsedSymbol, SymbolKind } from "./symbol.js";
import { type Term, termsOf, termsOfWord, wordsOf } from "./words.js";

/** Raise this with any change to the layout below or to how words become terms. */
export const TERMS_FORMAT = 1;

export const SYMBOL_KINDS = [
  "module",
  "class",
  "interface",
  "enum",
  "type",
  "function",
  "method",
  "constant",
  "section",
] as const satisfies SymbolKind[];
const MOST_SYMBOLS = 0x10000;
const HEADER_BYTES = 8;
export const IN_NAME = 0x80;
export const COUNT_MASK = 0x7f;

/**
 * One file's search terms. A file's postings sit together, so that a change rewrites one row, and a query scores
 * symbols and files in one pass with weights of its own, which FTS5's `bm25()` cannot do.
 */
export interface TermBlock {
  /** Per posting, sorted. */
  terms: Int32Array;
  /** Per posting: the symbol's place in its file. */
  symbols: Uint16Array;
  /** Per posting: how often the term is on the symbol's own lines, plus `IN_NAME`. A module's name is its path. */
  counts: Uint8Array;
  /** Per symbol: how many terms its own lines hold. */
  lengths: Uint16Array;
  kinds: Uint8Array;
}

export function packTerms(path: string, text: string, symbols: ParsedSymbol[]): Uint8Array {
  const indexed = symbols.slice(0, MOST_SYMBOLS);
  const tallies = ownTexts(text, indexed).map((own, place) =>
    tally(place === 0 ? path.replace(/\.\w+$/, "") : (indexed[place]?.name ?? ""), own),
  );
  // Term and symbol as one number, so that a typed array can sort them.
  const keys = new Float64Array(tallies.reduce((sum, { counts }) => sum + counts.size, 0));
  let filled = 0;
  for (const [place, { counts }] of tallies.entries()) {
    for (const term of counts.keys()) keys[filled++] = term * MOST_SYMBOLS + place;
  }
  keys.sort();

  const bytes = new Uint8Array(HEADER_BYTES + 7 * keys.length + 3 * indexed.length);
  new Uint32Array(bytes.buffer, 0, 2).set([keys.length, indexed.length]);
  const block = readTerms(bytes);
  keys.forEach((key, at) => {
    const term = Math.floor(key / MOST_SYMBOLS) | 0;
    const place = key - term * MOST_SYMBOLS;
    block.terms[at] = term;
    block.symbols[at] = place;
    block.counts[at] = tallies[place]?.counts.get(term) ?? 0;
  });
  block.lengths.set(tallies.map(({ length }) => Math.min(length, 0xffff)));
  block.kinds.set(indexed.map(({ kind }) => SYMBOL_KINDS.indexOf(kind)));
  return bytes;
}

/** Views of the bytes; they are copied only if they are not aligned. */
export function readTerms(bytes: Uint8Array): TermBlock {
  const { buffer, byteOffset } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  const [postings = 0, symbols = 0] = new Uint32Array(buffer, byteOffset, 2);
  const start = byteOffset + HEADER_BYTES;
  return {
    terms: new Int32Array(buffer, start, postings),
    symbols: new Uint16Array(buffer, start + 4 * postings, postings),
    lengths: new Uint16Array(buffer, start + 6 * postings, symbols),
    counts: new Uint8Array(buffer, start + 6 * postings + 2 * symbols, postings),
    kinds: new Uint8Array(buffer, start + 7 * postings + 2 * symbols, symbols),
  };
}

export function kindAt(block: TermBlock, place: number): SymbolKind {
  return SYMBOL_KINDS[block.kinds[place] ?? 0] ?? "module";
}

/** The first posting at or after `from` whose term is not less than `term`. */
export function seekTerm({ terms }: TermBlock, term: Term, from = 0): number {
  let low = from;
  let high = terms.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((terms[middle] ?? 0) < term) low = middle + 1;
    else high = middle;
  }
  return low;
}

function tally(name: string, text: string): { counts: Map<Term, number>; length: number } {
  const counts = new Map<Term, number>();
  let length = 0;
  for (const word of wordsOf(text)) {
    for (const term of termsOfWord(word)) {
      counts.set(term, Math.min(COUNT_MASK, (counts.get(term) ?? 0) + 1));
      length++;
    }
  }
  for (const term of termsOf(name)) counts.set(term, (counts.get(term) ?? 0) | IN_NAME);
  return { counts, length };
}

/** Each line belongs to the innermost symbol around it. */
function ownTexts(text: string, symbols: ParsedSymbol[]): string[] {
  const lines = text.split("\n");
  const owners = new Uint16Array(lines.length);
  for (const [place, { startLine, endLine }] of symbols.entries()) owners.fill(place, startLine - 1, endLine);
  const texts = symbols.map(() => "");
  for (const [at, line] of lines.entries()) texts[owners[at] ?? 0] += `${line}\n`;
  return texts;
}
