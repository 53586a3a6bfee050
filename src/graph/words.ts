import { stemmer } from "stemmer";

/** The parts of `HTTPServer`, `snake_case` and `utf8`. */
const PART = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{Lo}\p{M}]+/gu;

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

/** A word is a letter, then any letters and digits. */
const LETTER = 1;
const DIGIT = 2;
/** In a script without spaces, a whole run of letters counts as one word. */
const UNSPACED = 4;
/** The second half of a character beyond U+FFFF. */
const LOW_SURROGATE = 8;
const STARTS = LETTER | UNSPACED;
/** The classes that continue a word, by the class that starts it. */
const continuing = (start: number) => (start === LETTER ? LETTER | DIGIT : UNSPACED | LOW_SURROGATE);

/** Later rows override earlier ones. */
const RANGES = [
  [0x30, 0x39, DIGIT],
  [0x41, 0x5a, LETTER],
  [0x5f, 0x5f, LETTER],
  [0x61, 0x7a, LETTER],
  [0xc0, 0x1fff, LETTER],
  [0xe00, 0x109f, UNSPACED], // Thai, Lao, Tibetan and Burmese
  [0x1780, 0x17ff, UNSPACED], // Khmer
  [0x3005, 0x3007, UNSPACED], // 々, 〆 and 〇
  [0x3040, 0xd7ff, UNSPACED], // Kana, Han and Hangul, which has spaces but joins particles to words
  [0xd840, 0xd8bf, UNSPACED], // The first halves of rare Han
  [0xdc00, 0xdfff, LOW_SURROGATE],
  [0xf900, 0xfaff, UNSPACED], // Variants of Han
  [0xff66, 0xff9f, UNSPACED], // Half-width Katakana
] as const;
/** By UTF-16 code. */
const CLASSES = new Uint8Array(0x10000);
for (const [first, last, kind] of RANGES) CLASSES.fill(kind, first, last + 1);
const classAt = (text: string, at: number) => CLASSES[text.charCodeAt(at)] ?? 0;

export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (let at = 0; at < text.length; ) {
    const start = at;
    const kind = classAt(text, at++);
    if (!(kind & STARTS)) continue;
    while (classAt(text, at) & continuing(kind)) at++;
    words.push(text.slice(start, at));
  }
  return words;
}

/** The stem of each part of each word and, for a compound, the whole: `getUserNames` gives four terms. */
export function termsOf(text: string): Term[] {
  const terms: Term[] = [];
  // V8 has many kinds of string, and a loop that meets them all reads them several times slower than an array.
  // The added space ends the last word.
  const bytes = Buffer.from(`${text} `, "utf16le");
  const codes = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  for (let at = 0; at < codes.length; at++) {
    let code = codes[at] as number;
    const kind = CLASSES[code] as number;
    if (!(kind & STARTS)) continue;
    const start = at;
    const mask = continuing(kind);
    let first = FNV.seed;
    let second = 0;
    for (; (CLASSES[code] as number) & mask; code = codes[++at] as number) {
      first = Math.imul(first ^ code, FNV.prime);
      second = Math.imul(second + code, 0x9e3779b1) ^ (second >>> 15);
    }
    // The character that ended this word may start the next.
    const end = at--;
    if (kind === UNSPACED) for (const piece of piecesOf(text.slice(start, end))) terms.push(hash(piece));
    if (kind === UNSPACED || end - start > LONGEST_WORD) continue;
    const slot = (first & (CACHE_SLOTS - 1)) * SLOT.size;
    if (cache[slot] === first && cache[slot + 1] === second) {
      const last = slot + SLOT.head + (cache[slot + 2] as number);
      for (let next = slot + SLOT.head; next < last; next++) terms.push(cache[next] as number);
    } else {
      terms.push(...learn(text.slice(start, end), slot, first, second));
    }
  }
  return terms;
}

/** The terms of a word that is not in the cache. It takes the slot if they fit. */
function learn(word: string, slot: number, first: number, second: number): Term[] {
  const terms = stemsOf(word).map(hash);
  if (SLOT.head + terms.length <= SLOT.size) cache.set([first, second, terms.length, ...terms], slot);
  return terms;
}

function stemsOf(word: string): string[] {
  const parts = (word.match(PART) ?? []).map((part) => part.toLowerCase());
  const stems = parts.filter((part) => part.length > 1 && !STOP_WORDS.has(part)).map(stemOf);
  const whole = word.toLowerCase().replaceAll("_", "");
  if (parts.length > 1 || (/\d/.test(word) && whole.length > 1)) stems.push(whole);
  return stems;
}

/**
 * Nothing shows where the words of such a run begin, so each pair of neighbours is a term: any word then shares its
 * pairs with a sentence that holds it. A Han character can be a word by itself, so it is a term too.
 */
function piecesOf(run: string): string[] {
  return (run.normalize("NFKC").match(/[\p{L}\p{M}\p{Nl}]+/gu) ?? []).flatMap((letters) => {
    const characters = [...letters];
    const pairs = characters.slice(1).map((second, at) => characters[at] + second);
    return pairs.length === 0 ? characters : pairs.concat(letters.match(/\p{sc=Han}/gu) ?? []);
  });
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
