/** A score as a function of named features: a linear part, plus one small layer of rectified units. */
export interface Network {
  /** As `signal.feature`. */
  features: string[];
  means: number[];
  scales: number[];
  linear: number[];
  units: { weights: number[]; bias: number; output: number }[];
}

/** A value for every candidate, by feature. A feature that is absent counts as average. */
export type Columns = Map<string, ArrayLike<number>>;

/** Values further than this many deviations from the mean were not seen in training. */
const FURTHEST = 6;

/** One row of standardised features for each candidate, end to end. */
export function inputsFor(
  { features, means, scales }: Omit<Network, "linear" | "units">,
  columns: Columns,
  count: number,
): Float32Array {
  const inputs = new Float32Array(count * features.length);
  for (const [feature, name] of features.entries()) {
    const column = columns.get(name);
    for (let row = 0; column && row < count; row++) {
      const value = ((column[row] ?? 0) - (means[feature] ?? 0)) / (scales[feature] ?? 1);
      inputs[row * features.length + feature] = Math.max(-FURTHEST, Math.min(FURTHEST, value));
    }
  }
  return inputs;
}

export function scoreRows(network: Network, columns: Columns, count: number): number[] {
  const inputs = inputsFor(network, columns, count);
  return Array.from({ length: count }, (_, row) => {
    const start = row * network.features.length;
    let score = dotAt(network.linear, inputs, start);
    for (const { weights, bias, output } of network.units)
      score += output * Math.max(0, bias + dotAt(weights, inputs, start));
    return score;
  });
}

export function dotAt(weights: ArrayLike<number>, inputs: Float32Array, start: number): number {
  let sum = 0;
  for (let at = 0; at < weights.length; at++) sum += (weights[at] as number) * (inputs[start + at] as number);
  return sum;
}

export function softmax(scores: readonly number[]): number[] {
  const top = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  const raised = scores.map((score) => Math.exp(score - top));
  const total = raised.reduce((a, b) => a + b, 0);
  return raised.map((value) => value / total);
}
