import type { Columns, Network } from "../../search/network.js";
import { type Ranker, signalOf, withTaskChance } from "../../search/ranker.js";
import { FAILURE_SIGNALS, type SignalName, TASK_SIGNALS } from "../../search/signals.js";
import { type Example, liesIn } from "./example.js";
import { fit, type Lesson, type Recipe } from "./fit.js";

export const TASK_RECIPE: Recipe = {
  units: 12,
  epochs: 4,
  rate: 0.008,
  decay: 0.004,
  dropout: 0.15,
  members: 2,
  absence: (signal) => (signal === "embeddings" ? 0.3 : signal === "words" || signal === "shape" ? 0 : 0.05),
};

/** There are few bugs to learn from, so this stage is linear. */
export const FAILURE_RECIPE: Recipe = {
  units: 0,
  epochs: 60,
  rate: 0.03,
  decay: 0.01,
  members: 1,
  absence: (signal) => (signal === "coverage" ? 0.25 : 0),
};

/**
 * These weigh differently once tests fail. A task then names a test without being about it, and a fault in code that
 * everything uses would have failed more tests.
 */
export const BORROWED = ["nearness.users", "nearness.importers", "shape.isTest", "shape.isText", "shape.isFunction"];

/** What it counts to get the file right, beside the function. */
const FILE_WEIGHT = 0.4;
/** A commit's message is written after the fix, and names the code more readily than an issue does. */
const WEIGHTS = { issue: 1, bug: 1, commit: 0.2, lookup: 0.3 };

export function trainRanker(examples: readonly Example[], signals: readonly SignalName[]): Ranker {
  const task = trainTaskStage(examples, signals);
  return { format: 1, task, failure: trainFailureStage(task, examples, signals) };
}

export function trainTaskStage(examples: readonly Example[], signals: readonly SignalName[]): Network {
  const lessons = examples.filter(({ kind }) => kind !== "bug").map((example) => lessonOf(example, example.columns));
  return fit(
    lessons,
    featuresOf(
      lessons,
      signals.filter((signal) => signal in TASK_SIGNALS),
    ),
    TASK_RECIPE,
  );
}

export function trainFailureStage(
  task: Network,
  examples: readonly Example[],
  signals: readonly SignalName[],
): Network {
  const lessons = examples
    .filter(({ kind }) => kind === "bug")
    .map((example) => lessonOf(example, withTaskChance(task, example.columns, example.candidates.length)));
  const borrowed = BORROWED.filter((feature) => task.features.includes(feature));
  const own = featuresOf(
    lessons,
    signals.filter((signal) => signal in FAILURE_SIGNALS),
  );
  return fit(lessons, ["task.chance", ...borrowed, ...own], FAILURE_RECIPE);
}

function featuresOf(lessons: Lesson[], signals: readonly string[]): string[] {
  const all = new Set(lessons.flatMap(({ columns }) => [...columns.keys()]));
  return [...all].filter((feature) => signals.includes(signalOf(feature))).sort();
}

function lessonOf({ kind, candidates, gold }: Example, columns: Columns): Lesson {
  const among = (isRight: (candidate: Example["candidates"][number]) => boolean) =>
    candidates.flatMap((candidate, at) => (isRight(candidate) ? at : []));
  const weight = WEIGHTS[kind];
  // A member is no answer to a query for its class.
  const isAnswer =
    kind === "lookup" ? (a: Example["gold"]["spans"][number], b: typeof a) => liesIn(a, b) && liesIn(b, a) : liesIn;
  const targets = [
    ...gold.spans.map((span) => ({ among: among((one) => isAnswer(one, span)), weight: weight / gold.spans.length })),
    ...gold.files.map((file) => ({
      among: among(({ path }) => path === file),
      weight: (weight * FILE_WEIGHT) / gold.files.length,
    })),
  ];
  return { columns, count: candidates.length, targets: targets.filter((target) => target.among.length > 0) };
}
