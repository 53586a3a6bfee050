export type Tokenize = (text: string) => number[];

interface Normalizer {
  type: string;
  normalizers?: Normalizer[];
  pattern?: { Regex?: string };
  content?: string;
  clean_text?: boolean;
  handle_chinese_chars?: boolean;
  lowercase?: boolean;
  strip_accents?: boolean | null;
}

/** The parts of a `tokenizer.json` that Keyhole reads itself. */
export interface TokenizerFile {
  added_tokens?: { special: boolean }[];
  normalizer: Normalizer | null;
  pre_tokenizer: { type: string } | null;
  model: {
    type: string;
    vocab: Record<string, number>;
    unk_id?: number;
    unk_token?: string;
    continuing_subword_prefix: string;
    max_input_chars_per_word: number;
  };
}

const LETTERS = /^[A-Za-z]*$/;
/** Strings, because V8 builds the Unicode classes of a literal on import, even if it never runs. */
const CONTROL = String.raw`[\p{Cc}\p{Cf}\p{Co}\p{Cs}\uFFFD]`;
const ACCENT = String.raw`\p{Mn}`;
const PUNCTUATION = String.raw`\p{P}!-/:-@\[-\x60{-~`;
const CHINESE = String.raw`\u3400-\u4DBF\u4E00-\u9FFF\uF900-\uFAFF\u{20000}-\u{2CEAF}\u{2F800}-\u{2FA1F}`;
const ALONE = PUNCTUATION + CHINESE;
/** Keeps a long-lived process from holding every word that it ever saw. */
const MOST_CACHED_WORDS = 200_000;

/**
 * BERT's tokenizer, after any regular-expression replacements, or undefined for a file that describes another.
 * Code repeats its words, so remembering each word's tokens makes this many times faster than the general library.
 */
export function createWordPiece({ model, normalizer, ...file }: TokenizerFile): Tokenize | undefined {
  const steps = normalizer?.normalizers ?? (normalizer ? [normalizer] : []);
  const bert = steps.at(-1);
  const replacements = steps.slice(0, -1);
  if (model.type !== "WordPiece" || file.pre_tokenizer?.type !== "BertPreTokenizer") return undefined;
  if (bert?.type !== "BertNormalizer" || !bert.clean_text || !bert.handle_chinese_chars) return undefined;
  if (replacements.some(({ pattern }) => pattern?.Regex === undefined)) return undefined;
  if (file.added_tokens?.some(({ special }) => !special)) return undefined;

  const rules = replacements.map(({ pattern, content = "" }) => ({
    pattern: new RegExp(pattern?.Regex ?? "", "gu"),
    content: content.replaceAll("$", "$$$$"),
  }));
  const split = createSplitter(bert);
  const cache = new Map<string, number[]>();
  const piecesOf = (part: string) => longestPieces(part, model);

  function tokensOf(word: string): number[] {
    let tokens = cache.get(word);
    if (tokens) return tokens;
    tokens = split(word).flatMap(piecesOf);
    cache.set(word, tokens);
    return tokens;
  }

  return (text) => {
    if (cache.size > MOST_CACHED_WORDS) cache.clear();
    const replaced = rules.reduce((result, { pattern, content }) => result.replace(pattern, content), text);
    return replaced.split(/[ \t\r\n]+/).flatMap(tokensOf);
  };
}

/** Normalises a run of text as BERT does, and sets each punctuation mark and Chinese character apart. */
function createSplitter({ lowercase, strip_accents }: Normalizer): (word: string) => string[] {
  let patterns: Record<"control" | "accent" | "part", RegExp> | undefined;
  return (word) => {
    const cased = lowercase ? word.toLowerCase() : word;
    if (LETTERS.test(word)) return [cased];
    patterns ??= {
      control: new RegExp(CONTROL, "gu"),
      accent: new RegExp(ACCENT, "gu"),
      part: new RegExp(`[${ALONE}]|[^\\s${ALONE}]+`, "gu"),
    };
    const clean = cased.replace(patterns.control, "");
    const plain = (strip_accents ?? lowercase) ? clean.normalize("NFD").replace(patterns.accent, "") : clean;
    return plain.match(patterns.part) ?? [];
  };
}

/** A word that the pieces cannot spell to its end is unknown as a whole. */
function longestPieces(word: string, model: TokenizerFile["model"]): number[] {
  if (word.length > model.max_input_chars_per_word) return [];
  const tokens: number[] = [];
  for (let start = 0, end = word.length; start < word.length; ) {
    if (end === start) return [];
    const token = model.vocab[(start > 0 ? model.continuing_subword_prefix : "") + word.slice(start, end)];
    // The word "constructor" finds a function in any object that lacks it.
    if (typeof token === "number") {
      tokens.push(token);
      start = end;
      end = word.length;
    } else end--;
  }
  return tokens;
}
