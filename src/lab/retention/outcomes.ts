import { z } from "zod";
import { isCallable } from "../../graph/calls.js";
import { symbolLabel } from "../../graph/symbol.js";
import { passageLabel } from "../../memory/log.js";
import type { Memory } from "../../memory/memory.js";
import { listRuns, type RunRecord, readSteps } from "../../memory/runs.js";
import { repairStepIn } from "../../repair/steps.js";
import { gatherEvidence } from "../../search/evidence.js";
import { type Ranking, rankingFile, rankingOf, rankingSchema, readZipped } from "../../search/rankings.js";
import { createScene } from "../../search/scene.js";
import { ALL_SIGNALS } from "../../search/signals.js";
import { type Case, editable } from "./cases.js";
import { holds } from "./faults.js";

/** A ranking by failing tests, and which of its candidates were edited, or only shown, when those came to pass. */
export const outcomeSchema = rankingSchema.extend({ edited: z.array(z.number()), shown: z.array(z.number()) });

export type Outcome = z.infer<typeof outcomeSchema>;

/** A ranking that never held the fix has nothing to teach about the order of what it did hold. */
const ifTelling = (outcome: Outcome) => (outcome.edited.length > 0 ? [outcome] : []);

/** Taking a task's fault out is an edit that makes its tests pass, so it needs no model. */
export async function outcomesOfCase({ graph, query, faulty }: Case): Promise<Outcome[]> {
  if (!query.failures?.length) return [];
  const evidence = await gatherEvidence(createScene(graph, query, { within: editable(query) }), ALL_SIGNALS);
  const innermost = faulty.map(({ path, startLine }) => graph.symbolAt(path, startLine)?.id);
  const edited = evidence.candidates.flatMap((symbol, at) =>
    innermost.includes(symbol.id) || (isCallable(symbol) && faulty.some((span) => holds(symbol, span))) ? at : [],
  );
  return ifTelling({ ...rankingOf(evidence), edited, shown: [] });
}

/** A run that the user took back is no example to follow. */
export function outcomesOfRuns(memory: Memory): Outcome[] {
  return listRuns(memory)
    .filter(({ status }) => status === "verified" || status === "stopped")
    .flatMap((run) => outcomesOfRun(memory, run));
}

function outcomesOfRun(memory: Memory, { id, status }: RunRecord): Outcome[] {
  const outcomes: Outcome[] = [];
  const byModel = { edited: [] as string[], shown: [] as string[] };
  let ranking: Ranking | undefined;
  for (const [at, { result: entry }] of readSteps(memory, id).entries()) {
    const result = repairStepIn(entry);
    if (result?.move === "rank" || entry.type === "reset" || entry.type === "reply") {
      ranking = readZipped(rankingFile(memory.tree, id, at + 1), rankingSchema) ?? ranking;
    } else if (result?.move === "try" && result.outcome === "kept" && result.fixed?.length) {
      outcomes.push(...labelled(ranking, { edited: [symbolLabel(result.candidate.suspect)], shown: [] }));
    } else if (entry.type === "result") {
      byModel.edited.push(...(entry.changed ?? []));
      byModel.shown.push(...(entry.passages ?? []).filter(({ by }) => by === "read").map(passageLabel));
    }
  }
  // A model's edits are proven only all together.
  return status === "verified" ? [...outcomes, ...labelled(ranking, byModel)] : outcomes;
}

function labelled(ranking: Ranking | undefined, labels: { edited: string[]; shown: string[] }): Outcome[] {
  if (!ranking) return [];
  const among = (wanted: string[]) =>
    ranking.candidates.flatMap((one, at) => (wanted.includes(symbolLabel(one)) ? at : []));
  const edited = among(labels.edited);
  return ifTelling({ ...ranking, edited, shown: among(labels.shown).filter((at) => !edited.includes(at)) });
}
