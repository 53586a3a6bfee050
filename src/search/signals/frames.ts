import { isTestPath } from "../../graph/test-paths.js";
import { wordsOf } from "../../graph/words.js";
import { MOST_FAILURES } from "../failing-tests.js";
import { linesOf, perScene } from "../scene.js";
import { type Signal, Tally } from "../signal.js";

const FADE_PER_FRAME = 0.7;

const crashes = perScene((scene) => {
  const { failures = [] } = scene.query;
  const counted = failures.slice(0, MOST_FAILURES);
  const depth = new Tally<number>();
  const share = new Tally<number>();
  const blamed = new Tally<number>();
  for (const { frames, message } of counted) {
    const said = new Set(wordsOf(message));
    const inward = frames.filter(({ path }) => !isTestPath(path)).reverse();
    const seen = new Set<number>();
    for (const [away, { path, line }] of inward.entries()) {
      const id = scene.graph.symbolAt(path, line)?.id;
      if (id === undefined || seen.has(id)) continue;
      seen.add(id);
      depth.raise(id, FADE_PER_FRAME ** away);
      share.add(id, 1 / counted.length);
      // A message that names something on the line, as a NameError does, is about that very line.
      const onLine = wordsOf(linesOf(scene, path)[line - 1] ?? "");
      if (away === 0 && onLine.some((word) => word.length > 2 && said.has(word))) blamed.raise(id, 1);
    }
  }
  return { depth, share, blamed };
});

/** Where the failing tests crashed. */
export const frames: Signal = {
  nominate: (scene) => crashes(scene).depth.keys(),

  measure(scene, candidates) {
    const { depth, share, blamed } = crashes(scene);
    return candidates.map(({ id }) => ({ depth: depth.of(id), share: share.of(id), blamed: blamed.of(id) }));
  },
};
