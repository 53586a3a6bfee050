import { isCall, isCallable, type Linked, linked, membersOf } from "./calls.js";
import type { Graph } from "./graph.js";
import { type Hop, hopOn, hopsTo, nearestFirst, surestFirst } from "./nearest.js";
import type { CodeSymbol, Edge } from "./symbol.js";
import { hopsToOverriders } from "./walk.js";

/**
 * The symbols after `from` on the surest way by which running it leads to `to`, or undefined if there is none.
 * A class or a file, at either end, stands for all that is in it.
 */
export function pathBetween(graph: Graph, from: CodeSymbol, to: CodeSymbol): Linked[] | undefined {
  const [first, last] = [membersOf(graph, from), membersOf(graph, to)];

  const leadsOn = (edge: Edge): boolean => {
    if (edge.kind === "contains") return first.has(edge.target) || isCallable(graph.symbol(edge.source));
    if (edge.kind === "imports") return from.kind === "module" && to.kind === "module";
    // A function that is named but not called is being handed to something that will call it.
    if (edge.kind === "references") return edge.target === to.id || isCallable(graph.symbol(edge.target));
    return isCall(edge);
  };
  const hopsFrom = (id: number): Hop[] => [
    ...graph.edgesFrom(id).filter(leadsOn).map(hopOn),
    ...hopsToOverriders(graph, id),
    ...(last.has(id) ? [{ to: to.id, edge: "contains", guessed: false } as const] : []),
  ];

  for (const visit of nearestFirst([from.id], { hopsFrom, costOf: surestFirst, maxVisited: Infinity })) {
    if (visit.id === to.id) return linked(graph, hopsTo(visit));
  }
  return undefined;
}
