import { z } from "zod";
import type { Usage } from "../model/model.js";

/** Tokens by the part of a prompt that they are in. */
export type Sections = Record<string, number>;

const count = z.number().default(0);

export const costSchema = z.object({
  modelCalls: count,
  episodes: count,
  promptTokens: count,
  cachedTokens: count,
  completionTokens: count,
  peakPromptTokens: count,
  /** Of the requests that go on with an episode. */
  laterPromptTokens: count,
  laterCachedTokens: count,
  actions: count,
  usefulActions: count,
  sections: z.record(z.string(), z.number()).default({}),
});

export type Cost = z.infer<typeof costSchema>;

export const NO_COST: Cost = costSchema.parse({});

export function addCost(total: Cost, more: Partial<Cost>): Cost {
  const { sections = {}, peakPromptTokens = 0, ...counts } = more;
  const { sections: earlier, ...sums } = total;
  return {
    ...addUp(sums, counts),
    peakPromptTokens: Math.max(total.peakPromptTokens, peakPromptTokens),
    sections: addUp(earlier, sections),
  };
}

/** What the model had to read anew, and what it wrote. */
export function evaluatedTokens({ promptTokens, cachedTokens, completionTokens }: Cost): number {
  return promptTokens - cachedTokens + completionTokens;
}

export function addUp<Counts extends Sections>(total: Counts, more: Partial<Counts>): Counts {
  const sums = Object.entries(more).map(([name, amount = 0]) => [name, (total[name] ?? 0) + amount]);
  return { ...total, ...Object.fromEntries(sums) };
}

/** What one model call costs. Its prompt's exact size is shared out among the sections by their estimated sizes. */
export function costOfCall(usage: Usage, estimated: Sections): Partial<Cost> {
  const scale = usage.promptTokens / Object.values(estimated).reduce((sum, tokens) => sum + tokens, 0);
  const shares = Object.entries(estimated).flatMap(([name, tokens]) =>
    tokens > 0 ? [[name, Math.round(tokens * scale)]] : [],
  );
  return { ...usage, modelCalls: 1, peakPromptTokens: usage.promptTokens, sections: Object.fromEntries(shares) };
}

/** Adds up what the step in flight spends. */
export interface Meter {
  add(cost: Partial<Cost>): void;
  /** Returns the sum and starts again from nothing. */
  take(): Cost;
}

export function createMeter(): Meter {
  let sum = NO_COST;
  return {
    add(cost) {
      sum = addCost(sum, cost);
    },
    take() {
      const taken = sum;
      sum = NO_COST;
      return taken;
    },
  };
}
