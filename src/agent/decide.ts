import { evaluatedTokens } from "../memory/cost.js";
import type { Attempt } from "./harness-led/attempts.js";
import { type HarnessMove, harnessMove } from "./harness-led/decide.js";
import { type ModelMove, modelMove } from "./model-led/decide.js";
import type { Ending } from "./records.js";
import type { Route } from "./routes.js";
import type { Lead, RunState } from "./state.js";

export type Finish = { kind: "finish"; status: Ending };
export type Move = { kind: "survey" } | { kind: "relieve"; stalled: Lead } | HarnessMove | ModelMove | Finish;

/** What holds for a whole run. */
export interface Rules {
  route: Route;
  /** Who leads, and who takes over after a stall: with failing tests to fix, and without. */
  leads: { withGoal: Lead[]; withoutGoal: Lead[] };
  /** The kinds of attempt that this model can make, in the order to use them. */
  attempts: Attempt[];
  /** The run's count of model calls may not pass this. */
  callLimit: number;
  /** Once the model has evaluated this many tokens in the run, it is called no more. */
  tokenLimit: number;
  resetsEveryStep: boolean;
}

export type Limits = Pick<Rules, "callLimit" | "tokenLimit">;

export function decide(state: RunState, rules: Rules): Move {
  if (!state.surveyed && rules.route.changes) return { kind: "survey" };
  const [lead, relief] = leadsLeft(state, rules);
  const move = lead === "harness" ? harnessMove(state, rules) : modelMove(state, rules);

  // The model can go on from the harness's edits, but the harness knows the tests only as they were before the model's.
  const hasStalled =
    move.kind === "finish" && (move.status === "failed" || (move.status === "stopped" && lead === "harness"));
  return hasStalled && lead && relief && callsLeft(state, rules) > 0 ? { kind: "relieve", stalled: lead } : move;
}

export function callsLeft({ cost }: RunState, { callLimit, tokenLimit }: Rules): number {
  return evaluatedTokens(cost) < tokenLimit ? callLimit - cost.modelCalls : 0;
}

function leadsLeft({ goal, stalled }: RunState, { leads }: Rules): Lead[] {
  const all = goal.length > 0 ? leads.withGoal : leads.withoutGoal;
  const left = all.filter((lead) => !stalled.includes(lead));
  return left.length > 0 ? left : all;
}
