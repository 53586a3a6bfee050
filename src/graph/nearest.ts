import type { Edge, EdgeKind } from "./symbol.js";

/** A walk ends after this many symbols, the nearest, so a hub cannot make it slow. */
export const MAX_VISITED = 5000;

/** One move of a walk, along an edge or against it. */
export interface Hop {
  to: number;
  edge: EdgeKind;
  guessed: boolean;
}

export const hopOn = ({ target, kind, guessed }: Edge): Hop => ({ to: target, edge: kind, guessed });
export const hopBack = ({ source, kind, guessed }: Edge): Hop => ({ to: source, edge: kind, guessed });

export interface Visit {
  id: number;
  distance: number;
  /** Absent where the walk starts. */
  via?: { from: Visit; hop: Hop };
}

export interface Walk {
  hopsFrom(id: number): Hop[];
  /** A whole number above 0. */
  costOf(hop: Hop): number;
  maxDistance?: number;
  maxVisited?: number;
}

/** Visits each symbol once, by its cheapest way. Costs are whole numbers, so a list for each distance is the queue. */
export function* nearestFirst(starts: Iterable<number>, walk: Walk): Generator<Visit> {
  const { hopsFrom, costOf, maxDistance = Infinity, maxVisited = MAX_VISITED } = walk;
  const visited = new Set<number>();
  const queues: Visit[][] = [[...starts].map((id) => ({ id, distance: 0 }))];
  for (const queue of queues) {
    for (const visit of queue ?? []) {
      if (visited.has(visit.id)) continue;
      yield visit;
      if (visited.add(visit.id).size >= maxVisited) return;
      for (const hop of visit.distance < maxDistance ? hopsFrom(visit.id) : []) {
        const distance = visit.distance + costOf(hop);
        if (distance > maxDistance || visited.has(hop.to)) continue;
        queues[distance] ??= [];
        queues[distance].push({ id: hop.to, distance, via: { from: visit, hop } });
      }
    }
  }
}

/** The hops from the walk's start to this visit. */
export function hopsTo(visit: Visit): Hop[] {
  const hops: Hop[] = [];
  for (let { via } = visit; via; via = via.from.via) hops.push(via.hop);
  return hops.reverse();
}

/** A cost under which a long way of resolved calls beats a mere mention, and both beat a guess. */
export function surestFirst({ edge, guessed }: Hop): number {
  if (guessed) return 100;
  return edge === "references" ? 10 : 1;
}
