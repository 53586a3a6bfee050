import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";

const RANKS = new URL("../../assets/qwen-ranks.json", import.meta.url);

/** How Qwen2.5 splits text before it merges bytes. No token crosses these borders. */
const WORDS =
  /'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+/gu;

/** Merging is quadratic, so a longer word is cut, and each cut is charged for the merges that it may upset. */
const LONGEST_WORD = 256;
const CUT_COST = 2;

/** Regex engines disagree on which rare characters are spaces or letters. */
const MARGIN = 0.02;

let ranks: Map<string, number> | undefined;

/**
 * Qwen2.5's count, plus 2%. It merges bytes by that model's own ranks, because no rule of thumb is both safe on
 * hashes or rare scripts and tight on code. Other models' counts differ: see `counter.ts`.
 */
export function estimateTokens(text: string): number {
  ranks ??= loadRanks();
  let count = 0;
  for (const word of text.normalize("NFC").match(WORDS) ?? []) {
    const bytes = Buffer.byteLength(word) === word.length ? word : Buffer.from(word).toString("latin1");
    for (let at = 0; at < bytes.length; at += LONGEST_WORD) {
      count += countMerged(bytes.slice(at, at + LONGEST_WORD), ranks) + (at > 0 ? CUT_COST : 0);
    }
  }
  return count + Math.floor(count * MARGIN);
}

/** For a limit that has to hold under any model's tokenizer, some of which take a token for every 3.5 characters. */
export function cautiousTokens(text: string): number {
  return Math.max(estimateTokens(text), Math.ceil(text.length / 3.5));
}

/** Byte-pair encoding: join the neighbours of lowest rank until no pair is a token. */
function countMerged(bytes: string, table: Map<string, number>): number {
  if (table.has(bytes)) return 1;
  const parts = bytes.split("");
  const rankAt = (index: number) =>
    (index + 1 < parts.length ? table.get(`${parts[index]}${parts[index + 1]}`) : undefined) ?? Infinity;
  const pairs = parts.map((_, index) => rankAt(index));
  for (let best = Math.min(...pairs); best < Infinity; best = Math.min(...pairs)) {
    const index = pairs.indexOf(best);
    parts.splice(index, 2, `${parts[index]}${parts[index + 1]}`);
    pairs.splice(index, 2, rankAt(index));
    if (index > 0) pairs[index - 1] = rankAt(index - 1);
  }
  return parts.length;
}

/** Keys hold one character for each byte. */
function loadRanks(): Map<string, number> {
  const packed: Record<"bytes" | "lengths", string> = JSON.parse(readFileSync(RANKS, "utf8"));
  const unpack = (field: string) => brotliDecompressSync(Buffer.from(field, "base64"));
  const bytes = unpack(packed.bytes).toString("latin1");
  const table = new Map<string, number>();
  let at = 0;
  for (const length of unpack(packed.lengths)) {
    table.set(bytes.slice(at, at + length), table.size);
    at += length;
  }
  return table;
}
