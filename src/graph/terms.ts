import { documentedFrom } from "./doc-comments.js";
import type { ParsedSymbol, SymbolKind } from "./symbol.js";
import { type Term, termsOf } from "./words.js";

/** Raise this with any change to the layout below or to how words become terms. */
export const TERMS_FORMAT = 3;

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
  const { terms, places, counts, lengths } = tally(occurrencesIn(path, text, indexed), indexed.length);
  const bytes = new Uint8Array(HEADER_BYTES + 7 * terms.length + 3 * indexed.length);
  new Uint32Array(bytes.buffer, 0, 2).set([terms.length, indexed.length]);
  const block = readTerms(bytes);
  block.terms.set(terms);
  block.symbols.set(places);
  block.counts.set(counts);
  block.lengths.set(lengths);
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

/** A pair for each time that a term occurs: twice the symbol's place, plus one in a name, and then the term. Sorted. */
function occurrencesIn(path: string, text: string, symbols: ParsedSymbol[]): Int32Array {
  const names = symbols.map(({ name }, place) => (place === 0 ? path.replace(/\.\w+$/, "") : name));
  const groups = [
    ...ownedTexts(text, symbols).map(({ place, text }) => ({ where: 2 * place, terms: termsOf(text) })),
    ...names.map((name, place) => ({ where: 2 * place + 1, terms: termsOf(name) })),
  ];
  const occurrences = new Int32Array(2 * groups.reduce((sum, { terms }) => sum + terms.length, 0));
  let size = 0;
  for (const { where, terms } of groups) {
    for (let at = 0; at < terms.length; at++) {
      occurrences[size++] = where;
      occurrences[size++] = terms[at] as number;
    }
  }
  // As little-endian 64-bit numbers, the pairs sort natively by term and then by place.
  new BigInt64Array(occurrences.buffer).sort();
  return occurrences;
}

/** The text in runs of lines. Each line belongs to the innermost symbol around it, or to the one that it documents. */
function ownedTexts(text: string, symbols: ParsedSymbol[]): { place: number; text: string }[] {
  const owners = new Uint16Array((symbols[0]?.endLine ?? 0) + 1);
  const lines = text.split("\n");
  for (const [place, symbol] of symbols.entries())
    owners.fill(place, documentedFrom(symbol, lines) - 1, symbol.endLine);
  const runs = [];
  for (let line = 0, start = 0, end = 0; end < text.length; line++) {
    end += (lines[line] as string).length + 1;
    if (end < text.length && owners[line + 1] === owners[line]) continue;
    runs.push({ place: owners[line] ?? 0, text: text.slice(start, end) });
    start = end;
  }
  return runs;
}

/** Makes one posting of each run of occurrences that share a term and a symbol. */
function tally(occurrences: Int32Array, symbolCount: number) {
  const terms: Term[] = [];
  const places: number[] = [];
  const counts: number[] = [];
  const lengths = new Uint16Array(symbolCount);
  let count = 0;
  for (let at = 0; at < occurrences.length; at += 2) {
    const where = occurrences[at] ?? 0;
    const term = occurrences[at + 1] ?? 0;
    const place = where >> 1;
    if (where & 1) {
      count |= IN_NAME;
    } else {
      count = Math.min(count + 1, COUNT_MASK);
      lengths[place] = Math.min((lengths[place] ?? 0) + 1, 0xffff);
    }
    if (occurrences[at + 3] === term && (occurrences[at + 2] ?? 0) >> 1 === place) continue;
    terms.push(term);
    places.push(place);
    counts.push(count);
    count = 0;
  }
  return { terms, places, counts, lengths };
}
