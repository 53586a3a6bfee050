import type { Graph } from "./graph.js";
import { type Hop, hopBack, hopOn } from "./nearest.js";
import { outlineOf } from "./outline.js";
import type { CodeSymbol, Edge, EdgeKind } from "./symbol.js";

/** A symbol, and the edge by which it was reached. */
export interface Linked extends CodeSymbol {
  edge: EdgeKind;
  guessed: boolean;
}

const CALLS: readonly EdgeKind[] = ["calls", "instantiates", "http", "learned"];

export const isCall = ({ kind }: Edge): boolean => CALLS.includes(kind);

export const isCallable = (symbol?: CodeSymbol): boolean => symbol?.kind === "function" || symbol?.kind === "method";

/** What calls a symbol, instantiates it or requests it over HTTP. Guesses come last. */
export function callersOf(graph: Graph, symbol: CodeSymbol): Linked[] {
  return linked(graph, surestOfEach(graph.edgesTo(symbol.id).filter(isCall).map(hopBack)));
}

/** What a symbol calls, instantiates or requests. For a class or a file, what any part of it calls outside it. */
export function calleesOf(graph: Graph, symbol: CodeSymbol): Linked[] {
  const members = membersOf(graph, symbol);
  const calls = [symbol.id, ...members].flatMap((id) => graph.edgesFrom(id)).filter(isCall);
  return linked(graph, surestOfEach(calls.map(hopOn).filter(({ to }) => !members.has(to))));
}

/** The ids of all that a class or a file stands for, besides itself. A function stands only for itself. */
export function membersOf(graph: Graph, symbol: CodeSymbol): Set<number> {
  return new Set(isCallable(symbol) ? [] : outlineOf(graph, symbol).map(({ id }) => id));
}

export function linked(graph: Graph, hops: Hop[]): Linked[] {
  return hops.flatMap(({ to, edge, guessed }) => {
    const symbol = graph.symbol(to);
    return symbol ? { ...symbol, edge, guessed } : [];
  });
}

function surestOfEach(hops: Hop[]): Hop[] {
  const seen = new Set<number>();
  return hops
    .toSorted((a, b) => Number(a.guessed) - Number(b.guessed))
    .filter(({ to }) => !seen.has(to) && seen.add(to));
}
