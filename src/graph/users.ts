import type { Graph } from "./graph.js";
import { type CodeSymbol, symbolLabel } from "./symbol.js";

/** The symbols that depend on one of a file's symbols by a resolved edge. */
export function usersOf(graph: Graph, path: string, name: string): CodeSymbol[] {
  const edges = graph.symbolsIn(path).flatMap((symbol) => (symbol.name === name ? graph.edgesTo(symbol.id) : []));
  const users = edges.flatMap(({ kind, source, guessed }) =>
    kind === "contains" || guessed ? [] : (graph.symbol(source) ?? []),
  );
  return [...new Map(users.map((user) => [symbolLabel(user), user])).values()];
}
