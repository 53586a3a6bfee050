import { logits, order, type Ranker } from "../../search/ranker.js";
import { Tally } from "../../search/signal.js";
import type { SignalName } from "../../search/signals.js";
import { type Example, liesIn } from "./example.js";
import { trainRanker } from "./train.js";

const FOLDS = 5;

/** For each repository, weights that were trained without it. Small repositories are left out several at a time. */
export function heldOutRankers(examples: readonly Example[], signals: readonly SignalName[]): Map<string, Ranker> {
  const folds = Array.from({ length: FOLDS }, () => new Set<string>());
  for (const kind of ["issue", "bug"]) {
    const sizes = new Tally<string>();
    for (const example of examples) if (example.kind === kind) sizes.add(example.repository, 1);
    const load = (fold: Set<string>) => [...fold].reduce((sum, repository) => sum + sizes.of(repository), 0);
    for (const repository of sizes.best(sizes.size)) folds.toSorted((a, b) => load(a) - load(b))[0]?.add(repository);
  }
  return new Map(
    folds
      .filter((fold) => fold.size > 0)
      .flatMap((fold) => {
        const ranker = trainRanker(
          examples.filter(({ repository }) => !fold.has(repository)),
          signals,
        );
        return [...fold].map((repository) => [repository, ranker] as const);
      }),
  );
}

/** Acc@k: the first k hold as many of the right answers as there are, or k of them. */
export function accuracies({ candidates, columns, gold }: Example, ranker: Ranker): Record<string, boolean> {
  const results = order(candidates, logits(ranker, columns, candidates.length)).flatMap(
    ({ at }) => candidates[at] ?? [],
  );
  const files = [...new Set(results.map(({ path }) => path))];
  const file = (k: number) =>
    files.slice(0, k).filter((path) => gold.files.includes(path)).length >= Math.min(k, gold.files.length);
  const func = (k: number) =>
    gold.spans.filter((span) => results.slice(0, k).some((result) => liesIn(result, span))).length >=
    Math.min(k, gold.spans.length);
  return { "file@1": file(1), "file@5": file(5), "func@1": func(1), "func@5": func(5), "func@10": func(10) };
}

/** In percent of the examples, each scored by the ranker for its repository. */
export function meanAccuracies(examples: readonly Example[], rankers: Map<string, Ranker>): Record<string, number> {
  const hits = new Tally<string>();
  for (const example of examples) {
    const ranker = rankers.get(example.repository);
    for (const [metric, hit] of Object.entries(ranker ? accuracies(example, ranker) : {})) hits.add(metric, +hit);
  }
  return Object.fromEntries(
    [...hits].map(([metric, count]) => [metric, Math.round((1000 * count) / examples.length) / 10]),
  );
}
