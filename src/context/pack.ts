import type { Graph } from "../graph/graph.js";
import type { Span } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import type { LineChances } from "../search/learned.js";
import { type Query, queryTerms, textOfQuery } from "../search/query.js";
import { type Ranked, type SearchOptions, search } from "../search/search.js";
import { readLines } from "../workspace/files.js";
import { excerpt } from "./excerpt.js";
import { type Level, levelsOf } from "./levels.js";

export interface Pack {
  text: string;
  tokens: number;
  /** The source lines that `text` shows. */
  items: Span[];
  /** How many of the likely symbols it leaves out, in whole or in part. */
  omitted: number;
}

export interface PackOptions extends SearchOptions {
  /** Fills the budget with whole files or whole symbols, in their order, instead of weighing each level of detail. */
  fills?: "files" | "symbols";
  /** Lets a symbol be cut down to its likely lines. */
  weighLines?(graph: Graph, query: Query): LineChances;
}

/** About what a small function costs, which bounds how many symbols a budget can show. */
const TOKENS_PER_CANDIDATE = 50;
const FEWEST_CANDIDATES = 30;
const MOST_CANDIDATES = 400;
/** A symbol this much less likely than the best is not worth a model's time, whatever the budget. */
const LEAST_SHARE = 1e-5;
/** A fix needs all of its places in view, so the likeliest are worth more than their chances alone: this power of them. */
const FOCUS = 1.3;

interface Shown {
  symbol: Span & { name: string };
  shown?: Pick<Level, "lines">;
}

/** A symbol, the ways to show it, and the one chosen so far. */
interface Entry {
  symbol: Ranked;
  levels: Level[];
  shown?: Level;
}

/** The code that a task needs, in at most `budget` tokens. */
export async function packContext(
  graph: Graph,
  query: Query,
  budget: number,
  options: PackOptions = {},
): Promise<Pack> {
  const top = Math.min(MOST_CANDIDATES, Math.max(FEWEST_CANDIDATES, Math.ceil(budget / TOKENS_PER_CANDIDATE)));
  const ranked = await search(graph, query, { ...options, top });
  if (options.fills) return fillWith(graph, ranked, options.fills, budget);
  return packRanked(graph, query, ranked, budget, options.weighLines?.(graph, query));
}

/** Each symbol, or the file of each, until the budget is spent. The last is cut short. */
export function fillWith(
  { tree }: Graph,
  symbols: readonly Shown["symbol"][],
  whole: NonNullable<PackOptions["fills"]>,
  budget: number,
): Pack {
  const files = new Map<string, string[]>();
  const wanted: { symbol: Shown["symbol"]; number: number }[] = [];
  // No line costs less than a token.
  for (const symbol of symbols) {
    const isNew = !files.has(symbol.path);
    if (wanted.length > budget || (whole === "files" && !isNew)) continue;
    const lines = files.get(symbol.path) ?? readLines(tree, symbol.path);
    files.set(symbol.path, lines);
    const shown = whole === "files" ? lines.map((_, at) => ({ number: at + 1 })) : excerpt(lines, symbol);
    for (const { number } of shown) if (number) wanted.push({ symbol, number });
  }

  const packOf = (count: number) => {
    const taken = wanted.slice(0, count);
    const entries = symbols.map((symbol) => {
      const lines = taken.flatMap((line) => (line.symbol === symbol ? line.number : []));
      return { symbol, shown: lines.length > 0 ? { lines } : undefined };
    });
    return render(entries, files);
  };
  let [fits, over] = [0, wanted.length + 1];
  while (over - fits > 1) {
    const count = (fits + over) >> 1;
    if (packOf(count).tokens <= budget) fits = count;
    else over = count;
  }
  return packOf(fits);
}

/** Again and again takes the step up in detail that adds the most value for each token, while one fits. */
export function packRanked(
  graph: Graph,
  query: Query,
  ranked: readonly Ranked[],
  budget: number,
  chancesOf?: LineChances,
): Pack {
  const terms = queryTerms(textOfQuery(query));
  const files = new Map(
    [...new Set(ranked.map(({ path }) => path))].map((path) => [path, readLines(graph.tree, path)]),
  );
  const entries = ranked
    .filter(({ score }) => score >= LEAST_SHARE * (ranked[0]?.score ?? 0))
    .map((symbol): Entry => {
      const lines = files.get(symbol.path) ?? [];
      return { symbol, levels: levelsOf(symbol, lines, terms, budget, chancesOf?.(symbol, lines)) };
    });

  let pack = render(entries, files);
  // Costs are added up apart, and shown lines may overlap, so the text is measured again between rounds.
  for (let room = budget; ; room = budget - pack.tokens) {
    const steps: { entry: Entry; before?: Level }[] = [];
    for (let step = bestStep(entries, room); step; step = bestStep(entries, room)) {
      steps.push({ entry: step.entry, before: step.entry.shown });
      step.entry.shown = step.level;
      room -= step.cost;
    }
    if (steps.length === 0) return pack;
    for (pack = render(entries, files); pack.tokens > budget; pack = render(entries, files)) {
      const { entry, before } = steps.pop() as (typeof steps)[number];
      entry.levels = entry.levels.filter((level) => level !== entry.shown);
      entry.shown = before;
    }
  }
}

function bestStep(entries: readonly Entry[], room: number) {
  const opened = new Set(entries.filter(({ shown }) => shown).map(({ symbol }) => symbol.path));
  let best: { entry: Entry; level: Level; cost: number; worth: number } | undefined;
  for (const entry of entries) {
    const { symbol, shown } = entry;
    const opening = opened.has(symbol.path) ? 0 : headingCost(symbol.path);
    for (const level of entry.levels) {
      const cost = Math.max(0, level.tokens - (shown?.tokens ?? 0)) + opening;
      const worth = (symbol.score ** FOCUS * (level.value - (shown?.value ?? 0))) / (cost + 1);
      if (cost <= room && worth > (best?.worth ?? 0)) best = { entry, level, cost, worth };
    }
  }
  return best;
}

const heading = (path: string) => `## ${path}\n`;
const headingCost = (path: string) => Math.ceil(heading(path).length / 3);

/** Files in the order of their best symbol. In each, runs of lines under their first line's number, then names. */
function render(entries: readonly Shown[], files: ReadonlyMap<string, string[]>): Pack {
  const chosen = entries.filter(({ shown }) => shown);
  const items: Span[] = [];
  let text = "";
  for (const path of new Set(chosen.map(({ symbol }) => symbol.path))) {
    const inFile = chosen.filter(({ symbol }) => symbol.path === path);
    const numbers = new Set(inFile.flatMap(({ shown }) => shown?.lines ?? []));
    text += heading(path);
    for (const number of [...numbers].sort((a, b) => a - b)) {
      const last = items.at(-1);
      if (last && numbers.has(number - 1)) last.endLine = number;
      else {
        items.push({ path, startLine: number, endLine: number });
        text += `@@ ${number}\n`;
      }
      text += `${files.get(path)?.[number - 1] ?? ""}\n`;
    }
    const named = inFile.filter(({ symbol, shown }) => shown?.lines.length === 0 && !numbers.has(symbol.startLine));
    if (named.length > 0) text += `@@ also: ${named.map(({ symbol }) => symbol.name).join(", ")}\n`;
  }
  const isShown = (symbol: Span) =>
    items.some(
      ({ path, startLine, endLine }) =>
        path === symbol.path && startLine <= symbol.startLine && endLine >= symbol.endLine,
    );
  return {
    text,
    tokens: estimateTokens(text),
    items,
    omitted: entries.filter(({ symbol }) => !isShown(symbol)).length,
  };
}
