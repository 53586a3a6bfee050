import type { Graph } from "./graph.js";
import { type Hop, hopBack, hopOn, nearestFirst } from "./nearest.js";
import type { EdgeKind } from "./symbol.js";
import { isTestFile } from "./test-paths.js";

/** Edges along which running one symbol may run another. An instantiation comes with a call of its constructor. */
const RUNS: ReadonlySet<EdgeKind> = new Set(["calls", "instantiates", "references", "http", "learned"]);
const GUESS_COST = 2;
const MAX_TEST_DISTANCE = 8;
const MAX_TEST_FILES = 50;

const costOf = (hop: Hop) => (hop.guessed ? GUESS_COST : 1);

/**
 * What running these symbols may run, with its distance: 0 for themselves, 1 for each resolved edge and 2 for each
 * guessed one. A method leads on to the methods that override it.
 */
export function reachedFrom(graph: Graph, ids: Iterable<number>, { depth }: { depth: number }): Map<number, number> {
  const hopsFrom = (id: number): Hop[] => [
    ...graph.edgesFrom(id).flatMap((edge) => (RUNS.has(edge.kind) ? hopOn(edge) : [])),
    ...hopsToOverriders(graph, id),
  ];
  const visits = nearestFirst(ids, { hopsFrom, costOf, maxDistance: depth });
  return new Map([...visits].map(({ id, distance }) => [id, distance]));
}

export function hopsToOverriders(graph: Graph, id: number): Hop[] {
  return graph.overridersOf(id).map((to) => ({ to, edge: "overrides", guessed: false }));
}

/** The test files from which these symbols can be reached, nearest first. `surely` follows only resolved uses. */
export function testFilesReaching(graph: Graph, ids: Iterable<number>, { surely = false } = {}): string[] {
  const hopsFrom = (id: number): Hop[] => [
    // What uses a class or imports a module may reach its members in ways that leave no edge, so that counts as a guess.
    ...graph.edgesTo(id).flatMap((edge) => {
      if (edge.kind === "tests" || edge.kind === "overrides") return [];
      if (surely && (edge.guessed || !RUNS.has(edge.kind))) return [];
      return hopBack(edge.kind === "contains" ? { ...edge, guessed: true } : edge);
    }),
    ...graph.edgesFrom(id).flatMap((edge) => (edge.kind === "overrides" ? hopOn(edge) : [])),
  ];
  const files = new Set<string>();
  for (const { id } of nearestFirst(ids, { hopsFrom, costOf, maxDistance: MAX_TEST_DISTANCE })) {
    const path = graph.symbol(id)?.path;
    if (path !== undefined && isTestFile(path) && files.add(path).size >= MAX_TEST_FILES) break;
  }
  return [...files];
}
