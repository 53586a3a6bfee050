import { termsOf } from "../../graph/words.js";
import { bestMatches } from "../lexical.js";
import { perScene } from "../scene.js";
import { byCandidate, fileStem, lastName, relative, type Signal, Tally } from "../signal.js";
import { spread } from "./nearness.js";

const MATCHES = 12;
const NOMINEES = 10;

const matchingTests = perScene((scene) => {
  const matches = bestMatches(scene, "test", MATCHES);
  const tests = new Tally(matches.map(({ id, score }) => [id, score ** 4]));
  const used = spread(scene.graph, tests, MATCHES);
  return { matches, used, further: spread(scene.graph, used, MATCHES) };
});

/** From the tests that match the task to the code that they use, or that they are named after. */
export const tests: Signal = {
  nominate: (scene) => matchingTests(scene).used.best(NOMINEES),

  measure(scene, candidates) {
    const { matches, used, further } = matchingTests(scene);
    const inPaths = new Tally<number>();
    const inNames = new Tally<number>();
    for (const { id, file, score } of matches) {
      for (const term of new Set(termsOf(file.path))) inPaths.add(term, score ** 4);
      for (const term of new Set(termsOf(scene.graph.symbol(id)?.name ?? ""))) inNames.add(term, score ** 4);
    }
    const usedFiles = new Tally<string>();
    for (const [id, weight] of used) usedFiles.add(scene.graph.symbol(id)?.path ?? "", weight);
    const echo = (name: string, heard: Tally<number>) => {
      const terms = termsOf(name);
      return terms.reduce((sum, term) => sum + heard.of(term), 0) / Math.max(1, terms.length);
    };
    return byCandidate({
      used: candidates.map(({ id }) => Math.sqrt(used.of(id))),
      twoAway: candidates.map(({ id }) => Math.sqrt(further.of(id))),
      usedFile: relative(candidates.map(({ path }) => Math.sqrt(usedFiles.of(path)))),
      namedLikeFile: candidates.map(({ path }) => Math.log1p(echo(fileStem(path), inPaths))),
      namedLikeTest: candidates.map((symbol) => Math.log1p(echo(lastName(symbol), inNames))),
    });
  },
};
