import type { Columns } from "./network.js";
import { logits, type Ranker, signalOf } from "./ranker.js";

/** Signed, by signal. Their sizes add up to 1. */
export type Shares = Record<string, number>;

/** A signal's share is what a candidate loses when that signal says the same of every candidate. */
export function explain(ranker: Ranker, columns: Columns, count: number): Shares[] {
  const centred = (given: Columns) => {
    const scores = logits(ranker, given, count);
    const mean = average(scores);
    return scores.map((score) => score - mean);
  };
  const full = centred(columns);
  const effects = [...new Set([...columns.keys()].map(signalOf))].map((signal) => {
    const levelled = [...columns].map(([feature, values]) => {
      const level = signalOf(feature) === signal ? new Array<number>(count).fill(average(Array.from(values))) : values;
      return [feature, level] as const;
    });
    return { signal, without: centred(new Map(levelled)) };
  });
  return full.map((score, at) => {
    const gains = effects.map(({ signal, without }) => [signal, score - (without[at] ?? 0)] as const);
    const total = gains.reduce((sum, [, gain]) => sum + Math.abs(gain), 0) || 1;
    return Object.fromEntries(gains.map(([signal, gain]) => [signal, gain / total]));
  });
}

function average(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
