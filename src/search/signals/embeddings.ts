import { similarity } from "../../model/embed/embedder.js";
import { maskedSourceOf } from "../scene.js";
import { byCandidate, type Signal, Tally } from "../signal.js";

const CODE_CHARACTERS = 600;
const TASK_CHARACTERS = 2000;

/** How close a symbol is to the task in meaning, where they may share no word. */
export const embeddings: Signal = {
  async measure(scene, candidates) {
    const { embedder, text } = scene;
    if (!embedder || candidates.length === 0) return [];
    const code = candidates.map(
      (symbol) => `${symbol.path} ${symbol.name}\n${maskedSourceOf(scene, symbol).slice(0, CODE_CHARACTERS)}`,
    );
    const [title, task, ...vectors] = await embedder.embed([text.title, text.all.slice(0, TASK_CHARACTERS), ...code]);
    if (!title || !task) return [];
    const toTask = standardised(vectors.map((vector) => similarity(vector, task)));
    const bestInFile = new Tally<string>();
    for (const [at, { path }] of candidates.entries()) bestInFile.raise(path, toTask[at] ?? 0);
    return byCandidate({
      title: standardised(vectors.map((vector) => similarity(vector, title))),
      task: toTask,
      bestInFile: candidates.map(({ path }) => bestInFile.of(path)),
    });
  },
};

/** Each embedder has a range of its own; this lets one set of weights serve them all. */
function standardised(values: number[]): number[] {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const spread = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
  return values.map((value) => (value - mean) / (spread || 1));
}
