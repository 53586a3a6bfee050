import type { Cost } from "../memory/cost.js";
import type { Sections } from "./records.js";

/** Where a run's tokens went, and what they bought. docs/runs.md defines each figure. */
export interface Telemetry {
  sections: Sections;
  /** Shares from 0 to 1, or null with no request to count. */
  cacheHits: number | null;
  cacheHitsWithinEpisodes: number | null;
  resets: number;
  actions: number;
  usefulActions: number;
  usefulActionsPer1000Tokens: number | null;
}

export function telemetryOf(cost: Cost): Telemetry {
  const { sections, actions, usefulActions } = cost;
  const ratio = (part: number, whole: number) => (whole > 0 ? Math.round((1000 * part) / whole) / 1000 : null);
  const evaluated = cost.promptTokens - cost.cachedTokens + cost.completionTokens;
  return {
    sections,
    cacheHits: ratio(cost.cachedTokens, cost.promptTokens),
    cacheHitsWithinEpisodes: ratio(cost.laterCachedTokens, cost.laterPromptTokens),
    resets: Math.max(0, cost.episodes - 1),
    actions,
    usefulActions,
    usefulActionsPer1000Tokens: ratio(1000 * usefulActions, evaluated),
  };
}
