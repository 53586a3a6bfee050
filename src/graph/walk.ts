import type { Graph } from "./graph.js";
import type { Edge, EdgeKind } from "./symbol.js";
import { isTestFile } from "./test-paths.js";

/** Edges along which running one symbol may run another. An instantiation comes with a call of its constructor. */
const RUNS: ReadonlySet<EdgeKind> = new Set(["calls", "instantiates", "references", "http"]);
const GUESS_COST = 2;
/** A walk ends after this many symbols, the nearest, so a hub cannot make it slow. */
const MAX_VISITED = 5000;
const MAX_TEST_DISTANCE = 8;
const MAX_TEST_FILES = 50;

type Hop = [id: number, cost: number];

const costOf = (edge: Edge) => (edge.guessed ? GUESS_COST : 1);

/** Each symbol with its distance, nearest first. Costs are whole numbers, so a list for each distance is the queue. */
function* nearestFirst(starts: Iterable<number>, depth: number, hopsFrom: (id: number) => Hop[]): Generator<Hop> {
  const visited = new Set<number>();
  const queues = [[...starts]];
  for (let distance = 0; distance < queues.length; distance++) {
    for (const id of queues[distance] ?? []) {
      if (visited.has(id)) continue;
      yield [id, distance];
      if (visited.add(id).size >= MAX_VISITED) return;
      for (const [next, cost] of distance < depth ? hopsFrom(id) : []) {
        if (distance + cost > depth || visited.has(next)) continue;
        const queue = queues[distance + cost] ?? [];
        queue.push(next);
        queues[distance + cost] = queue;
      }
    }
  }
}

/**
 * What running these symbols may run, with its distance: 0 for themselves, 1 for each resolved edge and 2 for each
 * guessed one. A method leads on to the methods that override it.
 */
export function reachedFrom(graph: Graph, ids: Iterable<number>, { depth }: { depth: number }): Map<number, number> {
  const hopsFrom = (id: number): Hop[] => [
    ...graph.edgesFrom(id).flatMap((edge): Hop[] => (RUNS.has(edge.kind) ? [[edge.target, costOf(edge)]] : [])),
    ...graph.overridersOf(id).map((overrider): Hop => [overrider, 1]),
  ];
  return new Map(nearestFirst(ids, depth, hopsFrom));
}

/** The test files from which these symbols can be reached, nearest first. */
export function testFilesReaching(graph: Graph, ids: Iterable<number>): string[] {
  const hopsFrom = (id: number): Hop[] => [
    // What uses a class or imports a module may reach its members in ways that leave no edge, so that counts as a guess.
    ...graph.edgesTo(id).flatMap((edge): Hop[] => {
      if (edge.kind === "tests" || edge.kind === "overrides") return [];
      return [[edge.source, edge.kind === "contains" ? GUESS_COST : costOf(edge)]];
    }),
    ...graph.edgesFrom(id).flatMap((edge): Hop[] => (edge.kind === "overrides" ? [[edge.target, costOf(edge)]] : [])),
  ];
  const files = new Set<string>();
  for (const [id] of nearestFirst(ids, MAX_TEST_DISTANCE, hopsFrom)) {
    const path = graph.symbol(id)?.path;
    if (path !== undefined && isTestFile(path) && files.add(path).size >= MAX_TEST_FILES) break;
  }
  return [...files];
}
