import type { Model, Usage } from "../model/model.js";
import type { Cost } from "./steps.js";

export const NO_COST: Cost = {
  modelCalls: 0,
  episodes: 0,
  promptTokens: 0,
  cachedTokens: 0,
  completionTokens: 0,
  peakPromptTokens: 0,
};

export function addCost(total: Cost, more: Partial<Cost>): Cost {
  const part = { ...NO_COST, ...more };
  return {
    modelCalls: total.modelCalls + part.modelCalls,
    episodes: total.episodes + part.episodes,
    promptTokens: total.promptTokens + part.promptTokens,
    cachedTokens: total.cachedTokens + part.cachedTokens,
    completionTokens: total.completionTokens + part.completionTokens,
    peakPromptTokens: Math.max(total.peakPromptTokens, part.peakPromptTokens),
  };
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

/** The same model, with every call counted. */
export function metered(model: Model, meter: Meter): Model {
  const { id, baseUrl, parameters, scorer } = model;
  const count = async <Answer extends { usage: Usage }>(call: Promise<Answer>) => {
    const answer = await call;
    meter.add({ ...answer.usage, modelCalls: 1, peakPromptTokens: answer.usage.promptTokens });
    return answer;
  };
  return {
    id,
    baseUrl,
    // An overflow can reveal that the server's window is smaller than it said.
    get window() {
      return model.window;
    },
    parameters,
    countTokens: (messages) => model.countTokens(messages),
    chat: (request) => count(model.chat(request)),
    close: () => model.close(),
    scorer: scorer && {
      score: (...args) => count(scorer.score(...args)),
      finishLine: (...args) => count(scorer.finishLine(...args)),
    },
  };
}
