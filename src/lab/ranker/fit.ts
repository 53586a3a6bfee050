import { type Columns, dotAt, inputsFor, type Network, softmax } from "../../search/network.js";
import { signalOf } from "../../search/ranker.js";
import { seededRandom, shuffled } from "../random.js";

/** One ranking to learn from. Each target is a set of candidates, any of which is right, and what it weighs. */
export interface Lesson {
  columns: Columns;
  count: number;
  /** Scores that the network's are added to, so that it learns only what they get wrong. */
  base?: readonly number[];
  targets: { among: number[]; weight: number }[];
}

export interface Recipe {
  units: number;
  epochs: number;
  rate: number;
  /** Pulls each weight towards 0, which is what keeps a few hundred lessons from being learned by heart. */
  decay: number;
  /** How often a lesson is shown without a feature, so that none is relied on alone. */
  dropout?: number;
  /** Networks trained apart and averaged. */
  members: number;
  /** How often a lesson is shown without a signal, so that the rest can do without it. */
  absence(signal: string): number;
}

const LESSONS_PER_UPDATE = 8;
const DECIMALS = 1e4;

/** Fits a network by Adam, to make the softmax over each lesson's candidates fall on its targets. */
export function fit(lessons: readonly Lesson[], features: string[], recipe: Recipe): Network {
  const scaling = { features, ...moments(lessons, features) };
  const prepared = lessons.map((lesson) => ({ ...lesson, inputs: inputsFor(scaling, lesson.columns, lesson.count) }));
  const members = Array.from({ length: recipe.members }, (_, seed) =>
    fitOne(prepared, features, recipe, seededRandom(seed + 1)),
  );

  const round = (value: number) => Math.round(value * DECIMALS) / DECIMALS;
  const width = features.length;
  return {
    features,
    means: scaling.means.map(round),
    scales: scaling.scales.map(round),
    linear: features.map((_, at) =>
      round(members.reduce((sum, [linear]) => sum + (linear?.[at] ?? 0), 0) / members.length),
    ),
    units: members.flatMap(([, ...units]) =>
      units.map((row) => ({
        weights: Array.from(row.subarray(0, width), round),
        bias: round(row[width] ?? 0),
        output: round((row[width + 1] ?? 0) / members.length),
      })),
    ),
  };
}

/** The linear part, then each unit. A row holds a weight for each feature, then a bias, then an output weight. */
type Rows = Float64Array[];

function fitOne(
  lessons: (Lesson & { inputs: Float32Array })[],
  features: string[],
  recipe: Recipe,
  random: () => number,
): Rows {
  const { dropout = 0 } = recipe;
  const width = features.length;
  const blank = (): Rows => Array.from({ length: recipe.units + 1 }, () => new Float64Array(width + 2));
  const rows = blank().map((row, at) => (at === 0 ? row : row.map(() => (random() - 0.5) / Math.sqrt(width / 4))));
  const [gradient, mean, square] = [blank(), blank(), blank()];
  const signals = [...new Set(features.map(signalOf))];
  const updates = Math.ceil((recipe.epochs * lessons.length) / LESSONS_PER_UPDATE);

  let seen = 0;
  for (let epoch = 0; epoch < recipe.epochs; epoch++) {
    for (const lesson of shuffled(lessons, random)) {
      const absent = new Set(signals.filter((signal) => random() < recipe.absence(signal)));
      addGradient(
        gradient,
        rows,
        lesson,
        features.map((feature) =>
          absent.has(signalOf(feature)) || (dropout && random() < dropout) ? 0 : 1 / (1 - dropout),
        ),
      );
      if (++seen % LESSONS_PER_UPDATE > 0) continue;

      const step = seen / LESSONS_PER_UPDATE;
      const rate = (recipe.rate * (1 - step / updates) * Math.sqrt(1 - 0.999 ** step)) / (1 - 0.9 ** step);
      rows.forEach((row, unit) => {
        const [slopes, means, squares] = [gradient[unit], mean[unit], square[unit]] as [
          Float64Array,
          Float64Array,
          Float64Array,
        ];
        row.forEach((weight, at) => {
          const slope = (slopes[at] as number) / LESSONS_PER_UPDATE + recipe.decay * weight;
          means[at] = 0.9 * (means[at] as number) + 0.1 * slope;
          squares[at] = 0.999 * (squares[at] as number) + 0.001 * slope * slope;
          row[at] = weight - (rate * (means[at] as number)) / (Math.sqrt(squares[at] as number) + 1e-8);
        });
        slopes.fill(0);
      });
    }
  }
  return rows;
}

/** A candidate whose score hardly matters to the loss is not worth the time. */
const LEAST_ERROR = 2e-4;

function addGradient(
  gradient: Rows,
  rows: Rows,
  { inputs, count, base, targets }: Lesson & { inputs: Float32Array },
  present: number[],
): void {
  const width = present.length;
  const scores = base ? [...base] : new Array<number>(count).fill(0);
  const activity = rows.map((row, unit) => {
    const weights = row.subarray(0, width).map((weight, at) => weight * (present[at] as number));
    const [bias = 0, output = 0] = row.subarray(width);
    const active = new Float64Array(count);
    for (let at = 0; at < count; at++) {
      const sum = dotAt(weights, inputs, at * width);
      active[at] = unit === 0 ? sum : Math.max(0, sum + bias);
      scores[at] = (scores[at] as number) + (active[at] as number) * (unit === 0 ? 1 : output);
    }
    return active;
  });

  const chances = softmax(scores);
  const total = targets.reduce((sum, { weight }) => sum + weight, 0);
  const errors = chances.map((chance) => chance * total);
  for (const { among, weight } of targets) {
    const held = among.reduce((sum, at) => sum + (chances[at] as number), Number.MIN_VALUE);
    for (const at of among) errors[at] = (errors[at] as number) - (weight * (chances[at] as number)) / held;
  }

  gradient.forEach((slopes, unit) => {
    const output = unit === 0 ? 1 : (rows[unit]?.[width + 1] as number);
    errors.forEach((error, at) => {
      const active = activity[unit]?.[at] as number;
      if (Math.abs(error) < LEAST_ERROR || (unit > 0 && active === 0)) return;
      for (let feature = 0; feature < width; feature++) {
        slopes[feature] =
          (slopes[feature] as number) +
          error * output * (inputs[at * width + feature] as number) * (present[feature] as number);
      }
      slopes[width] = (slopes[width] as number) + error * output;
      slopes[width + 1] = (slopes[width + 1] as number) + error * active;
    });
  });
}

/** A rare feature has a tiny deviation, and dividing by that would make it shout. */
const LEAST_SCALE = 0.15;

function moments(lessons: readonly Lesson[], features: string[]): Pick<Network, "means" | "scales"> {
  const found = features.map((feature) => {
    let [count, sum, squares] = [0, 0, 0];
    for (const column of lessons.flatMap(({ columns }) => [columns.get(feature) ?? []])) {
      count += column.length;
      for (let at = 0; at < column.length; at++) {
        sum += column[at] as number;
        squares += (column[at] as number) ** 2;
      }
    }
    const mean = sum / (count || 1);
    return { mean, scale: Math.max(LEAST_SCALE, Math.sqrt(Math.max(0, squares / (count || 1) - mean ** 2))) };
  });
  return { means: found.map(({ mean }) => mean), scales: found.map(({ scale }) => scale) };
}
