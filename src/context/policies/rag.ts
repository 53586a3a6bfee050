import { testSymbols } from "../../search/failing-tests.js";
import { byText, inThisOrder } from "../../search/plain.js";
import { createScene, maskedSourceOf, type Scene } from "../../search/scene.js";
import { embeddings } from "../../search/signals/embeddings.js";
import type { Policy } from "../policy.js";

/** The usual constant of reciprocal rank fusion. */
const FUSION = 60;

/** Similarity alone: BM25 finds the candidates, and their ranks by it and by embeddings are fused. */
export const rag: Policy = {
  embeds: true,
  async rank(asked) {
    const scene = withTestCode(asked);
    const found = byText(scene);
    const measured = await embeddings.measure(scene, found);
    const closeness = (at: number) => measured[at]?.task ?? 0;
    const byMeaning = [...found.keys()].sort((a, b) => closeness(b) - closeness(a));
    const fused = found.map((symbol, at) => ({
      symbol,
      score: 1 / (FUSION + at) + 1 / (FUSION + byMeaning.indexOf(at)),
    }));
    return inThisOrder(fused.sort((a, b) => b.score - a.score).map(({ symbol }) => symbol));
  },
};

/** The failing test's code is the best text there is to search by. */
function withTestCode(scene: Scene): Scene {
  const { graph, query } = scene;
  const [failure] = query.failures ?? [];
  const test = failure && testSymbols(graph, failure).find(({ kind }) => kind !== "module");
  return test ? createScene(graph, { ...query, task: `${query.task}\n${maskedSourceOf(scene, test)}` }, scene) : scene;
}
