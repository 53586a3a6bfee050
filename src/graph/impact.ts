import { isCall, isCallable, type Linked, membersOf } from "./calls.js";
import type { Graph } from "./graph.js";
import { type Hop, hopBack, hopsTo, MAX_VISITED, nearestFirst, surestFirst } from "./nearest.js";
import type { CodeSymbol, Edge } from "./symbol.js";
import { isTestFile } from "./test-paths.js";

/** `guessed` is true if any edge on the way is. */
export interface Affected extends Linked {
  /** The number of edges between it and the change. */
  distance: number;
  /** The id of the next symbol towards the change. */
  through: number;
}

export interface Impact {
  /** Nearest first, with all that rests on a guess last. */
  affected: Affected[];
  testFiles: string[];
  /** The walk stopped at its limit, so more is affected. */
  truncated: boolean;
}

/** What a change to a symbol, or to anything inside it, can reach. */
export function impactOf(graph: Graph, symbol: CodeSymbol): Impact {
  const changed = new Set([symbol.id, ...membersOf(graph, symbol)]);

  const spreads = ({ kind, source, target }: Edge): boolean => {
    if (kind === "contains") return isCallable(graph.symbol(source));
    if (kind === "imports") return symbol.kind === "module" && changed.has(target);
    // An overrider must follow a change of signature, but shares no behaviour unless it also calls.
    if (kind === "overrides") return changed.has(target);
    return kind !== "tests";
  };
  const hopsFrom = (id: number) => [...graph.edgesTo(id).filter(spreads).map(hopBack), ...callersOfBases(graph, id)];

  const visits = [...nearestFirst(changed, { hopsFrom, costOf: surestFirst, maxVisited: changed.size + MAX_VISITED })];
  const affected = visits.flatMap((visit): Affected[] => {
    const reached = graph.symbol(visit.id);
    if (!reached || !visit.via) return [];
    const { from, hop } = visit.via;
    const hops = hopsTo(visit);
    const guessed = hops.some((each) => each.guessed);
    return [{ ...reached, edge: hop.edge, guessed, distance: hops.length, through: from.via ? from.id : symbol.id }];
  });
  affected.sort((a, b) => Number(a.guessed) - Number(b.guessed) || a.distance - b.distance);
  const testFiles = [...new Set(affected.map(({ path }) => path))].filter(isTestFile);
  return { affected, testFiles, truncated: affected.length >= MAX_VISITED };
}

/** A call of a method that this one overrides may land here, depending on the receiver. */
function callersOfBases(graph: Graph, id: number): Hop[] {
  const bases = new Set([id]);
  for (const method of bases) {
    for (const { kind, target } of graph.edgesFrom(method)) if (kind === "overrides") bases.add(target);
  }
  bases.delete(id);
  // What overrides the base too is calling `super`, which never dispatches.
  return [...bases].flatMap((base) => {
    const overriders = new Set(graph.overridersOf(base));
    const calls = graph.edgesTo(base).filter((edge) => isCall(edge) && !overriders.has(edge.source));
    return calls.map((edge) => hopBack({ ...edge, guessed: true }));
  });
}
