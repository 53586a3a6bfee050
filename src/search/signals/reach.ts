import { reachedFrom } from "../../graph/walk.js";
import { termsOf } from "../../graph/words.js";
import { MOST_FAILURES, shortTestName, testSymbols } from "../failing-tests.js";
import { perScene } from "../scene.js";
import { fileStem, lastName, type Signal, Tally } from "../signal.js";

const DEPTH = 5;
const NOMINEES = 60;

const nearness = perScene(({ graph, query: { failures = [] } }) => {
  const counted = failures.slice(0, MOST_FAILURES);
  const near = new Tally<number>();
  for (const failure of counted) {
    const starts = testSymbols(graph, failure).map(({ id }) => id);
    for (const [id, distance] of reachedFrom(graph, starts, { depth: DEPTH })) {
      if (distance > 0) near.add(id, 1 / distance / counted.length);
    }
  }
  return near;
});

/** What the failing tests reach in the graph, and what they are named after. */
export const reach: Signal = {
  nominate: (scene) => nearness(scene).best(NOMINEES),

  measure(scene, candidates) {
    const near = nearness(scene);
    const tests = (scene.query.failures ?? []).slice(0, MOST_FAILURES).map(({ test }) => test);
    const inNames = new Set(tests.flatMap((test) => termsOf(shortTestName(test))));
    const inPaths = new Set(tests.flatMap(termsOf));
    const shareIn = (known: Set<number>, name: string) => {
      const terms = termsOf(name);
      return terms.filter((term) => known.has(term)).length / Math.max(1, terms.length);
    };
    return candidates.map((symbol) => ({
      near: near.of(symbol.id),
      isReached: +near.has(symbol.id),
      namedLikeTest: shareIn(inNames, lastName(symbol)),
      namedLikeFile: shareIn(inPaths, fileStem(symbol.path)),
    }));
  },
};
