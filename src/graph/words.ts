import { stemmer } from "stemmer";

const WORD = /[A-Za-z_\u00c0-\u1fff\u3040-\ud7ff][\w\u00c0-\u1fff\u3040-\ud7ff]*/g;
/** The parts of `HTTPServer`, `snake_case` and `utf8`. Scripts that use no spaces are read two letters at a time. */
const PART = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{Lo}\p{M}]+/gu;

/** Longer words are hashes and encoded data. */
const LONGEST_WORD = 64;
const MOST_CACHED_WORDS = 100_000;

const STOP_WORDS = new Set(
  `a an and are as at be been but by can could do does for from had has have how i if in into is it its me my of on or
   our should so such than that the their then there these they this to was we were what when where which while who
   will with would you your self def const var let function return`.split(/\s+/),
);

/** A word's stem as a 32-bit hash, so that the index needs no dictionary. */
export type Term = number;

const cache = new Map<string, readonly Term[]>();

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The stem of each part of a word and, for a compound, the whole: `getUserNames` gives four terms. */
export function termsOfWord(word: string): readonly Term[] {
  const known = cache.get(word);
  if (known) return known;
  if (word.length > LONGEST_WORD) return [];

  const parts = (word.match(PART) ?? []).map((part) => part.toLowerCase());
  const stems = parts.filter((part) => part.length > 1 && !STOP_WORDS.has(part)).map(stemmer);
  const whole = word.toLowerCase().replaceAll("_", "");
  if (parts.length > 1 || (/\d/.test(word) && whole.length > 1)) stems.push(whole);

  const terms = stems.map(hash);
  if (cache.size >= MOST_CACHED_WORDS) cache.clear();
  // A matched word is a view of its file's whole text; the copy lets that text be freed.
  cache.set(Buffer.from(word).toString(), terms);
  return terms;
}

export function termsOf(text: string): Term[] {
  return wordsOf(text).flatMap(termsOfWord);
}

/** FNV-1a, signed so that it stays a small integer in V8. */
function hash(text: string): Term {
  let value = 0x811c9dc5 | 0;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value;
}
