import { type Cost, evaluatedTokens } from "../memory/cost.js";
import { entriesOf, type Log, lastOf, planOf, since } from "../memory/log.js";
import { baselineSchema, proofSchema } from "../proof/records.js";
import { repairStepIn } from "../repair/steps.js";
import type { Telemetry } from "./events.js";

/** All of a report that the log tells. */
export function reportOf(log: Log, cost: Cost) {
  const verdict = lastOf(log, "verdict");
  const { modelCalls, promptTokens, cachedTokens, completionTokens, peakPromptTokens } = cost;
  const telemetry = telemetryOf(log, cost);
  const tries = log.flatMap((entry) => repairStepIn(entry) ?? []);
  const baseline = baselineSchema.safeParse(lastOf(log, "baseline")?.baseline).data?.baseline;
  const failing = verdict?.stillFailing ?? baseline?.failures.map(({ test }) => test) ?? [];
  const latest = since(log, "verdict").map(repairStepIn);
  const fixed = latest.flatMap((step) => (step?.move === "try" && step.outcome === "kept" && step.fixed) || []);
  return {
    answer: verdict?.answer,
    proof: proofSchema.safeParse(verdict?.proof).data,
    reason: verdict?.reason,
    // The task is the first entry, and no step.
    steps: log.length - 1,
    resets: telemetry.resets,
    ...{ modelCalls, promptTokens, cachedTokens, completionTokens, peakPromptTokens },
    candidates: tries.filter((step) => step.move === "try" && !["refused", "repeated"].includes(step.outcome)).length,
    plan: planOf(log),
    stillFailing: failing.filter((test) => !fixed.includes(test)),
    telemetry,
  };
}

export function telemetryOf(log: Log, cost: Cost): Telemetry {
  const { sections, actions, usefulActions } = cost;
  const ratio = (part: number, whole: number) => (whole > 0 ? Math.round((1000 * part) / whole) / 1000 : null);
  return {
    sections,
    cacheHits: ratio(cost.cachedTokens, cost.promptTokens),
    cacheHitsWithinEpisodes: ratio(cost.laterCachedTokens, cost.laterPromptTokens),
    // The episodes of `repair` have no entry, and a run that joins a chat's episode does not count that as its first.
    resets: Math.max(cost.episodes - 1, entriesOf(log, "reset").filter(({ reason }) => reason !== "start").length),
    actions,
    usefulActions,
    usefulActionsPer1000Tokens: ratio(1000 * usefulActions, evaluatedTokens(cost)),
  };
}
