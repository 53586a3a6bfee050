import type { Graph } from "../graph/graph.js";
import { findSymbols } from "../graph/lookup.js";
import { languageOf } from "../graph/parse.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { mentionedSymbols } from "./mentions.js";

const CITATION = /(?<![\w@./:-])(\w[\w@./-]*\.[A-Za-z]\w{0,5})\b(::[\w$#]+(?:\.[\w$#]+)*|:\d+(?:-\d+)?)?/g;
const MOST_CONCERNED = 4;

/** Each `path::Symbol`, `path:LINE` and path to a source file in a text. A bare `Node.js` is not taken for a file. */
export function citationsIn(text: string): string[] {
  const cited = [...text.matchAll(CITATION)].filter(([, path = "", detail]) =>
    detail ? path.includes("/") || languageOf(path) : path.includes("/") && languageOf(path),
  );
  return [...new Set(cited.map(([whole]) => whole))];
}

/** The symbols that a text is about: those that it cites, or names beyond doubt. */
export function concernedSymbols(graph: Graph, text: string): CodeSymbol[] {
  const cited = citationsIn(text).flatMap((citation) =>
    findSymbols(graph, citation.replace(/(:\d+)-\d+$/, "$1")).slice(0, 1),
  );
  const inCited = ({ path }: CodeSymbol) => cited.some((one) => one.kind === "module" && one.path === path);
  const named = mentionedSymbols(graph, text).flatMap(({ thing, share }) =>
    share === 1 || inCited(thing) ? thing : [],
  );
  const all = [...cited, ...named];
  const precise = all.filter(
    ({ kind, path }) => kind !== "module" || !all.some((one) => one.path === path && one.kind !== "module"),
  );
  return [...new Map(precise.map((symbol) => [symbol.id, symbol])).values()].slice(0, MOST_CONCERNED);
}
