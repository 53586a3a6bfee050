import type { ParsedSymbol } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import type { TermWeights } from "../search/query.js";
import { bestRegion, excerpt, type Line, lineCost, wordInterest } from "./excerpt.js";

/** One way to show a symbol. */
export interface Level {
  /** The numbers of its lines; none for a name in an outline. */
  lines: number[];
  tokens: number;
  /** How much of what a reader needs from the symbol it gives, from 0 to 1. */
  value: number;
}

const VALUES = { name: 0.015, signature: 0.03, withoutDocstring: 0.85, whole: 1 };
const REGION_TOKENS = [150, 300, 600, 1200, 2400, 4800];
/** A region is chosen for what it holds, so it is worth more than its share of the lines: this power of it. */
const REGION_YIELD = 0.9;
/** The marker above each run of lines. */
const RUN_TOKENS = 6;
const LONGEST_SIGNATURE = 8;

/** Name, signature, the relevant region at several sizes, the body, and the body with all its documentation. */
export function levelsOf(
  symbol: ParsedSymbol,
  fileLines: readonly string[],
  terms: TermWeights,
  budget: number,
): Level[] {
  const all = fileLines
    .slice(symbol.startLine - 1, symbol.endLine)
    .map((text, at) => ({ number: symbol.startLine + at, text }));
  const body = excerpt(fileLines, symbol);
  const costs = new Map<number | undefined, number>(all.map((line) => [line.number, lineCost(line)]));
  const level = (lines: readonly Line[], value: number): Level => {
    const numbers = new Set(lines.flatMap(({ number }) => number ?? []));
    let tokens = 0;
    for (const number of numbers) tokens += (costs.get(number) ?? 0) + (numbers.has(number - 1) ? 0 : RUN_TOKENS);
    return { lines: [...numbers], tokens, value };
  };

  const head = signatureLines(symbol, body);
  const short = level(body, body.length < all.length ? VALUES.withoutDocstring : VALUES.whole);
  const sizes = [...REGION_TOKENS, budget * 0.8].filter((size) => size < Math.min(0.8 * short.tokens, budget));
  const interest = sizes.length > 0 ? wordInterest(body, terms) : [];
  const regions = sizes.map((size) => {
    const region = bestRegion(body, interest, size, ({ number }) => costs.get(number) ?? 0);
    const shown = level([...head, ...region], 0);
    return { ...shown, value: short.value * Math.min(1, shown.tokens / short.tokens) ** REGION_YIELD };
  });
  return [
    { lines: [], tokens: estimateTokens(` ${symbol.name},`) + 1, value: VALUES.name },
    level(head, VALUES.signature),
    ...regions,
    short,
    level(all, VALUES.whole),
  ].filter(({ tokens, lines }) => tokens <= budget && (lines.length > 0 || symbol.kind !== "module"));
}

/** The lines up to the end of the declaration, as far as its one-line form tells. */
function signatureLines({ kind, signature }: ParsedSymbol, lines: readonly Line[]): Line[] {
  if (kind === "module") return [];
  const squeeze = (text: string) => text.replace(/\s/g, "");
  const ending = squeeze(signature).slice(-12);
  let read = "";
  const last = lines.slice(0, LONGEST_SIGNATURE).findIndex(({ text }) => {
    read += squeeze(text);
    return read.includes(ending);
  });
  return lines.slice(0, Math.max(0, last) + 1);
}
