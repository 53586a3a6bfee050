import { stemmer } from "stemmer";

/** The parts of `HTTPServer`, `snake_case` and `utf8`. Scripts that use no spaces are read two letters at a time. */
const PART = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{Lo}\p{M}]+/gu;

/** Longer words are hashes and encoded data. */
const LONGEST_WORD = 64;
const CACHE_SLOTS = 2 ** 17;
/** A slot holds two hashes of a word, which stand in for its letters, then a count and that many terms. */
const SLOT = { size: 8, head: 3 };
const FNV = { seed: 0x811c9dc5 | 0, prime: 0x01000193 };

const STOP_WORDS = new Set(
  `a an and are as at be been but by can could do does for from had has have how i if in into is it its me my of on or
   our should so such than that the their then there these they this to was we were what when where which while who
   will with would you your self def const var let function return`.split(/\s+/),
);

/** A word's stem as a 32-bit hash, so that the index needs no dictionary. */
export type Term = number;

/** The terms of recent words. Unlike a `Map`, it is searched without first cutting the word from its text. */
const cache = new Int32Array(CACHE_SLOTS * SLOT.size);

/** `A-Z`, `a-z`, `_`, and the blocks of Unicode that hold scripts. */
const isLetter = (code: number) =>
  code < 0xc0
    ? (code >= 0x61 && code <= 0x7a) || (code >= 0x41 && code <= 0x5a) || code === 0x5f
    : code <= 0x1fff || (code >= 0x3040 && code <= 0xd7ff);
const isDigit = (code: number) => code >= 0x30 && code <= 0x39;

/** Gives the bounds of each word in the text: a letter, then any letters and digits. */
function forEachWord(text: string, visit: (start: number, end: number) => void): void {
  const { length } = text;
  let start = -1;
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    if (isLetter(code)) {
      if (start < 0) start = at;
    } else if (start >= 0 && !isDigit(code)) {
      visit(start, at);
      start = -1;
    }
  }
  if (start >= 0) visit(start, length);
}

export function wordsOf(text: string): string[] {
  const words: string[] = [];
  forEachWord(text, (start, end) => words.push(text.slice(start, end)));
  return words;
}

/** The stem of each part of each word and, for a compound, the whole: `getUserNames` gives four terms. */
export function termsOf(text: string): Term[] {
  const terms: Term[] = [];
  forEachWord(text, (start, end) => addTerms(terms, text, start, end));
  return terms;
}

function addTerms(terms: Term[], text: string, start: number, end: number): void {
  if (end - start > LONGEST_WORD) return;
  let first = FNV.seed;
  let second = end - start;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    first = Math.imul(first ^ code, FNV.prime);
    second = Math.imul(second + code, 0x9e3779b1) ^ (second >>> 15);
  }
  const slot = (first & (CACHE_SLOTS - 1)) * SLOT.size;
  if (cache[slot] === first && cache[slot + 1] === second) {
    const last = slot + SLOT.head + (cache[slot + 2] as number);
    for (let at = slot + SLOT.head; at < last; at++) terms.push(cache[at] as number);
    return;
  }
  const found = stemsOf(text.slice(start, end)).map(hash);
  if (SLOT.head + found.length <= SLOT.size) cache.set([first, second, found.length, ...found], slot);
  terms.push(...found);
}

function stemsOf(word: string): string[] {
  const parts = (word.match(PART) ?? []).map((part) => part.toLowerCase());
  const stems = parts.filter((part) => part.length > 1 && !STOP_WORDS.has(part)).map(stemOf);
  const whole = word.toLowerCase().replaceAll("_", "");
  if (parts.length > 1 || (/\d/.test(word) && whole.length > 1)) stems.push(whole);
  return stems;
}

const knownStems = new Map<string, string>();

/** The stemmer is slow, and changes only a word that ends in a Latin letter. Compounds repeat their parts. */
function stemOf(part: string): string {
  if (part.charCodeAt(part.length - 1) > 0x7a) return part;
  let stem = knownStems.get(part);
  if (stem === undefined) {
    if (knownStems.size >= CACHE_SLOTS) knownStems.clear();
    stem = stemmer(part);
    knownStems.set(part, stem);
  }
  return stem;
}

/** FNV-1a, signed so that it stays a small integer in V8. */
function hash(text: string): Term {
  let value = FNV.seed;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), FNV.prime);
  return value;
}
