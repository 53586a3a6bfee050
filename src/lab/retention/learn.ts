import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { symbolLabel } from "../../graph/symbol.js";
import { LEARNED_FILE, loadLearned } from "../../search/learned.js";
import type { Ranker } from "../../search/ranker.js";
import { readZipped, writeZipped } from "../../search/rankings.js";
import { stateFile, type Tree } from "../../workspace/tree.js";
import { digestOf } from "../tasks/cache.js";
import type { Task } from "../tasks/task.js";
import { type Outcome, outcomeSchema } from "./outcomes.js";
import { placeOfFix, TREE_TRAINING, trainLearned } from "./train.js";

export interface Learning {
  trained: number;
  heldOut: number;
  /** Absent if there were too few outcomes to train and compare. */
  comparison?: {
    /** Held-out tasks whose fix the new weights rank higher, and lower, than those in use. */
    won: number;
    lost: number;
    /** The mean of 1 / the place of the fix. */
    reciprocalRank: { before: number; after: number };
  };
  kept: boolean;
}

export const FEWEST = { trained: 6, heldOut: 4 };
const HELD_OUT_ONE_IN = 3;

const exampleFile = (tree: Tree, key: unknown) => stateFile(tree, "examples", `${digestOf(key)}.json.gz`);

/** Later training uses it too. The same task again takes its place. */
export function storeOutcome(tree: Tree, { source, faults, solution }: Task, outcome: Outcome): void {
  writeZipped(exampleFile(tree, [source, faults, solution]), outcome);
}

export function storedOutcomes(tree: Tree): Outcome[] {
  const folder = dirname(exampleFile(tree, ""));
  return readdirSync(folder)
    .sort()
    .flatMap((name) => readZipped(join(folder, name), outcomeSchema) ?? []);
}

/** By the symbol that was fixed, so that no weights, now or later, are judged on a symbol that they were trained on. */
export function isHeldOut({ candidates, edited }: Outcome): boolean {
  const [first] = edited
    .flatMap((at) => candidates[at] ?? [])
    .map(symbolLabel)
    .sort();
  return Number.parseInt(digestOf(first ?? "").slice(0, 8), 16) % HELD_OUT_ONE_IN === 0;
}

/** Trains on top of the weights that ship, and keeps the result only if it beats the weights in use on held-out tasks. */
export function learnFrom(tree: Tree, outcomes: readonly Outcome[], ranker: Ranker): Learning {
  const [training, held] = [outcomes.filter((outcome) => !isHeldOut(outcome)), outcomes.filter(isHeldOut)];
  const counts = { trained: training.length, heldOut: held.length };
  if (counts.trained < FEWEST.trained || counts.heldOut < FEWEST.heldOut) return { ...counts, kept: false };

  const inUse = loadLearned(tree);
  const fresh = trainLearned(training, ranker, loadLearned(), TREE_TRAINING);
  const places = held.map((one) => ({ before: placeOfFix(one, ranker, inUse), after: placeOfFix(one, ranker, fresh) }));
  const mean = (when: "before" | "after") => places.reduce((sum, place) => sum + 1 / place[when], 0) / places.length;
  const won = places.filter(({ before, after }) => after < before).length;
  const lost = places.filter(({ before, after }) => after > before).length;
  const kept = won > lost && mean("after") > mean("before");
  if (kept) {
    const partial = stateFile(tree, `${LEARNED_FILE}.${process.pid}`);
    writeFileSync(partial, `${JSON.stringify(fresh)}\n`);
    renameSync(partial, stateFile(tree, LEARNED_FILE));
  }
  return {
    ...counts,
    comparison: { won, lost, reciprocalRank: { before: mean("before"), after: mean("after") } },
    kept,
  };
}
