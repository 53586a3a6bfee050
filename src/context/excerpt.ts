import type { Span } from "../graph/symbol.js";
import { type Term, termsOf } from "../graph/words.js";
import { estimateTokens } from "../model/estimate.js";

/** A line as a prompt shows it. One with no number is not in the file: it closes a docstring that was cut. */
export interface Line {
  number?: number;
  text: string;
}

/** A docstring this short costs less to show than to explain. */
const SHORT_DOCSTRING_LINES = 6;
/** How far the interest of a line spreads to its neighbours. */
const SPREAD = 0.8;

/** A span's lines, with a long Python docstring cut to its first paragraph. */
export function excerpt(fileLines: readonly string[], { path, startLine, endLine }: Span): Line[] {
  const lines = fileLines.slice(startLine - 1, endLine).map((text, at) => ({ number: startLine + at, text }));
  return /\.pyi?$/.test(path) ? cutDocstring(lines) : lines;
}

function cutDocstring(lines: Line[]): Line[] {
  const opens = lines.findIndex(({ text }) => /"""|'''/.test(text));
  const [, indent, quotes, rest = ""] = /^(\s*)[rRuU]?("""|''')(.*)/.exec(lines[opens]?.text ?? "") ?? [];
  if (!quotes || rest.includes(quotes) || !/:\s*(#.*)?$/.test(lines[opens - 1]?.text ?? "")) return lines;
  const closes = lines.findIndex(({ text }, at) => at > opens && text.includes(quotes));
  const gap = lines.findIndex(({ text }, at) => at > opens + (rest.trim() ? 0 : 1) && text.trim() === "");
  if (closes - opens <= SHORT_DOCSTRING_LINES || gap < 0 || gap > closes) return lines;
  return [...lines.slice(0, gap), { text: indent + quotes }, ...lines.slice(closes + 1)];
}

export function lineCost({ text }: Line): number {
  return estimateTokens(`${text}\n`);
}

export function textOf(lines: readonly Line[]): string {
  return lines.map(({ text }) => text).join("\n");
}

/** How much of a query each line holds. A term counts for less the more of these lines have it. */
export function wordInterest(lines: readonly Line[], query: ReadonlyMap<Term, number>): number[] {
  const matches = lines.map(({ text }) => [...new Set(termsOf(text))].filter((term) => query.has(term)));
  const spread = new Map<Term, number>();
  for (const term of matches.flat()) spread.set(term, (spread.get(term) ?? 0) + 1);
  return matches.map((terms) => terms.reduce((sum, term) => sum + (query.get(term) ?? 0) / (spread.get(term) ?? 1), 0));
}

/** The run of lines that fits the budget and holds the most interest, with what is of interest near its middle. */
export function bestRegion(
  lines: readonly Line[],
  interest: readonly number[],
  budget: number,
  costOf = lineCost,
): Line[] {
  const costs = lines.map(costOf);
  const worth = spreadOut(interest);
  let best = { from: 0, to: 0, held: -1 };
  let [from, cost, held] = [0, 0, 0];
  for (let to = 1; to <= lines.length; to++) {
    cost += costs[to - 1] ?? 0;
    held += worth[to - 1] ?? 0;
    for (; cost > budget && from < to; from++) {
      cost -= costs[from] ?? 0;
      held -= worth[from] ?? 0;
    }
    if (from < to && held > best.held) best = { from, to, held };
  }
  return lines.slice(best.from, best.to);
}

/** Every line is worth a little, so that with nothing of interest the longest run wins. */
function spreadOut(interest: readonly number[]): number[] {
  const fade = (values: readonly number[]) => {
    let carried = 0;
    return values.map((value) => {
      carried = value + carried * SPREAD;
      return carried;
    });
  };
  const backwards = fade(interest.toReversed()).reverse();
  return fade(interest).map((forwards, at) => forwards + (backwards[at] ?? 0) - (interest[at] ?? 0) + 1e-6);
}
