import { stemmer } from "stemmer";

/** The parts of `HTTPServer`, `snake_case` and `utf8`. Scripts that use no spaces are read two letters at a time. */
const PART = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{Lo}\p{M}]+/gu;

/** Longer words are hashes and encoded data. */
const LONGEST_WORD = 64;
const CACHE_SLOTS = 2 ** 17;

const STOP_WORDS = new Set(
  `a an and are as at be been but by can could do does for from had has have how i if in into is it its me my of on or
   our should so such than that the their then there these they this to was we were what when where which while who
   will with would you your self def const var let function return`.split(/\s+/),
);

/** A word's stem as a 32-bit hash, so that the index needs no dictionary. */
export type Term = number;

/** The last word seen with each hash. Unlike a `Map`, it is searched without first cutting the word from its text. */
const cache = new Array<{ word: string; terms: readonly Term[] } | undefined>(CACHE_SLOTS);

/** `A-Z`, `a-z`, `_`, and the blocks of Unicode that hold scripts. */
const isLetter = (code: number) =>
  code < 0xc0
    ? (code >= 0x61 && code <= 0x7a) || (code >= 0x41 && code <= 0x5a) || code === 0x5f
    : code <= 0x1fff || (code >= 0x3040 && code <= 0xd7ff);
const isDigit = (code: number) => code >= 0x30 && code <= 0x39;

/** Gives the bounds of each word in the text: a letter, then any letters and digits. */
export function forEachWord(text: string, visit: (start: number, end: number) => void): void {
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

/** The stem of each part of a word and, for a compound, the whole: `getUserNames` gives four terms. */
export function termsOfWord(word: string): readonly Term[] {
  return termsOfWordAt(word, 0, word.length);
}

export function termsOfWordAt(text: string, start: number, end: number): readonly Term[] {
  if (end - start > LONGEST_WORD) return [];
  const slot = hash(text, start, end) & (CACHE_SLOTS - 1);
  const known = cache[slot];
  if (known?.word.length === end - start && text.startsWith(known.word, start)) return known.terms;

  // A slice is a view of its file's whole text; the copy lets that text be freed.
  const word = ` ${text.slice(start, end)}`.slice(1);
  const terms = stemsOf(word).map((stem) => hash(stem, 0, stem.length));
  cache[slot] = { word, terms };
  return terms;
}

export function termsOf(text: string): Term[] {
  return wordsOf(text).flatMap(termsOfWord);
}

function stemsOf(word: string): string[] {
  const parts = (word.match(PART) ?? []).map((part) => part.toLowerCase());
  const stems = parts.filter((part) => part.length > 1 && !STOP_WORDS.has(part)).map(stemmer);
  const whole = word.toLowerCase().replaceAll("_", "");
  if (parts.length > 1 || (/\d/.test(word) && whole.length > 1)) stems.push(whole);
  return stems;
}

/** FNV-1a, signed so that it stays a small integer in V8. */
function hash(text: string, start: number, end: number): Term {
  let value = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value;
}
