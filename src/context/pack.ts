import type { Graph } from "../graph/graph.js";
import type { Span } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import type { Query } from "../search/query.js";
import { search } from "../search/search.js";
import { queryTerms } from "../search/signals/words.js";
import { readLines } from "../workspace/files.js";
import { bestRegion, excerpt, wordInterest } from "./excerpt.js";

export interface Pack {
  text: string;
  tokens: number;
  /** The source lines that `text` shows. */
  items: Span[];
}

const CANDIDATES = 100;
/** No one symbol may crowd out the rest. */
const LARGEST_SHARE = 0.5;
const SMALLEST_REGION = 40;

/** The code that a task needs, best first, in at most `budget` tokens. */
export function packContext(graph: Graph, query: Query, budget: number): Pack {
  const terms = queryTerms(query);
  const shown = new Map<string, Map<number, string>>();
  let pack = render(shown);
  for (const symbol of search(graph, query, { top: CANDIDATES })) {
    const room = Math.min(budget - pack.tokens - estimateTokens(heading(symbol)), budget * LARGEST_SHARE);
    if (room < SMALLEST_REGION && pack.items.length > 0) break;
    const lines = excerpt(readLines(graph.tree, symbol.path), symbol);
    const region = bestRegion(lines, wordInterest(lines, terms), room);
    const before = shown.get(symbol.path) ?? new Map<number, string>();
    const added = region.flatMap(({ number, text }) => (number === undefined ? [] : [[number, text] as const]));
    shown.set(symbol.path, new Map([...before, ...added]));
    const larger = render(shown);
    if (larger.tokens <= budget) pack = larger;
    else shown.set(symbol.path, before);
  }
  return pack;
}

function heading({ path, startLine, endLine }: Span): string {
  return `## ${path}:${startLine}-${endLine}`;
}

function render(shown: Map<string, Map<number, string>>): Pack {
  const runs: { span: Span; lines: string[] }[] = [];
  for (const [path, lines] of shown) {
    for (const [number, text] of [...lines].sort(([a], [b]) => a - b)) {
      const last = runs.at(-1);
      if (last?.span.path === path && last.span.endLine === number - 1) {
        last.span.endLine = number;
        last.lines.push(text);
      } else runs.push({ span: { path, startLine: number, endLine: number }, lines: [text] });
    }
  }
  const text = runs.map(({ span, lines }) => `${heading(span)}\n${lines.join("\n")}\n`).join("");
  return { text, tokens: estimateTokens(text), items: runs.map(({ span }) => span) };
}
