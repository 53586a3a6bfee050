import type { Graph } from "../../graph/graph.js";
import { bestMatches, lexical } from "../lexical.js";
import { perScene } from "../scene.js";
import { byCandidate, relative, type Signal, Tally } from "../signal.js";
import { namedSymbols } from "./names.js";
import { namedPlaces } from "./paths.js";

const SEEDS = 15;
const NOMINEES = 20;

/** Passes each symbol's weight on to what it uses. One that uses many things says less about each. */
export function spread(graph: Graph, from: Tally<number>, count: number): Tally<number> {
  const reached = new Tally<number>();
  for (const id of from.best(count)) {
    const used = new Set(graph.edgesFrom(id).flatMap(({ kind, target }) => (kind === "imports" ? [] : target)));
    for (const target of used) reached.add(target, from.of(id) / Math.sqrt(used.size));
  }
  return reached;
}

const around = perScene((scene) => {
  const { graph } = scene;
  const matched = new Tally(bestMatches(scene, "source", SEEDS).map(({ id, score }) => [id, score ** 4]));
  const { frames, lines } = namedPlaces(scene);
  const named = new Tally([...namedSymbols(scene).symbols, ...frames, ...lines]);
  const usedByNamed = spread(graph, named, SEEDS);
  return {
    matched,
    named,
    usedByMatched: spread(graph, matched, SEEDS),
    usedByNamed,
    further: spread(graph, usedByNamed, SEEDS),
  };
});

/** How near a symbol is to those that the task matches or names, and how much the rest of the code relies on it. */
export const nearness: Signal = {
  nominate(scene) {
    const { usedByMatched, usedByNamed } = around(scene);
    return [...usedByMatched.best(NOMINEES), ...usedByNamed.best(NOMINEES)];
  },

  measure(scene, candidates) {
    const { matched, named, usedByMatched, usedByNamed, further } = around(scene);
    const { graph } = scene;
    const moduleOf = (path: string) => lexical(scene).byPath.get(path)?.firstSymbolId ?? 0;
    const uses = graph.countUses(candidates.flatMap(({ id, path }) => [id, moduleOf(path)]));
    const targets = graph.targetsOf(candidates.map(({ id }) => id));
    const usesAnyOf = (seeds: Tally<number>) =>
      candidates.map(({ id }) =>
        Math.log1p((targets.get(id) ?? []).reduce((sum, target) => sum + seeds.of(target), 0)),
      );
    const mostUsedFile = relative(candidates.map(({ path }) => Math.log1p(uses.get(moduleOf(path)) ?? 0)));
    return byCandidate({
      usedByMatched: candidates.map(({ id }) => Math.sqrt(usedByMatched.of(id))),
      usedByNamed: candidates.map(({ id }) => Math.sqrt(usedByNamed.of(id))),
      twoFromNamed: candidates.map(({ id }) => Math.sqrt(further.of(id))),
      usesMatched: usesAnyOf(matched),
      usesNamed: usesAnyOf(named),
      users: candidates.map(({ id }) => Math.log1p(uses.get(id) ?? 0)),
      used: candidates.map(({ id }) => Math.log1p(targets.get(id)?.length ?? 0)),
      importers: mostUsedFile,
    });
  },
};
