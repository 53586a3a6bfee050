import { sourceOf } from "../scene.js";
import { byCandidate, type Signal, Tally } from "../signal.js";

const CODE_CHARACTERS = 600;
const TASK_CHARACTERS = 2000;

/** How close a symbol is to the task in meaning, where they may share no word. */
export const embeddings: Signal = {
  async measure(scene, candidates) {
    const { embedder, text } = scene;
    if (!embedder || candidates.length === 0) return [];
    const code = candidates.map(
      (symbol) => `${symbol.path} ${symbol.name}\n${sourceOf(scene, symbol).slice(0, CODE_CHARACTERS)}`,
    );
    const [title, task, ...vectors] = await embedder.embed([text.title, text.all.slice(0, TASK_CHARACTERS), ...code]);
    const toTask = standardised(vectors.map((vector) => dot(vector, task)));
    const bestInFile = new Tally<string>();
    for (const [at, { path }] of candidates.entries()) bestInFile.raise(path, toTask[at] ?? 0);
    return byCandidate({
      title: standardised(vectors.map((vector) => dot(vector, title))),
      task: toTask,
      bestInFile: candidates.map(({ path }) => bestInFile.of(path)),
    });
  },
};

function dot(a: Float32Array, b: Float32Array = a): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

/** Each embedder has a range of its own; this lets one set of weights serve them all. */
function standardised(values: number[]): number[] {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const spread = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
  return values.map((value) => (value - mean) / (spread || 1));
}
