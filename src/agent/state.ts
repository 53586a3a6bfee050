import { addCost, type Cost, NO_COST } from "../memory/cost.js";
import type { CheckReport } from "../verify/checks.js";
import type { Failure, TestReport } from "../verify/report.js";
import { learnFromHarness, NEW_ROUND, type Round } from "./harness-led/round.js";
import { learnFromModel, NO_WORK, reopened, type Work } from "./model-led/work.js";
import type { Result, Step } from "./steps.js";

export type Lead = "harness" | "model";

/** All that is known of a run. It is a fold over the stored steps, so a resumed run knows what a live one does. */
export interface RunState {
  task: string;
  steps: number;
  cost: Cost;
  surveyed: boolean;
  /** The tests as of the last edit that was proven; undefined if the tree has none that run. */
  tests?: TestReport;
  check?: CheckReport;
  /** The tests that failed at the start and have to pass. */
  goal: string[];
  /** Counts of candidates tested, of those kept, and of tests that they fixed. */
  tested: number;
  kept: number;
  fixed: number;
  /** No candidate has been kept since the last check. */
  checked: boolean;
  /** The leads that have given up. */
  stalled: Lead[];
  /** What the harness knows while it leads, and what the model does. */
  round: Round;
  work: Work;
}

export function initialState(task: string): RunState {
  return {
    task,
    steps: 0,
    cost: NO_COST,
    surveyed: false,
    goal: [],
    tested: 0,
    kept: 0,
    fixed: 0,
    checked: true,
    stalled: [],
    round: NEW_ROUND,
    work: NO_WORK,
  };
}

export function advance(state: RunState, { result, cost }: Step): RunState {
  return { ...state, steps: state.steps + 1, cost: addCost(state.cost, cost), ...learn(state, result) };
}

/** The failures that the run is still working on. */
export function openFailures({ tests, goal }: RunState): Failure[] {
  const wanted = new Set(goal);
  return tests?.failures.filter(({ test }) => wanted.has(test)) ?? [];
}

function learn(state: RunState, result: Result): Partial<RunState> {
  switch (result.move) {
    case "survey":
      return { surveyed: true, tests: result.baseline, goal: result.goal, check: result.check };
    case "relieve":
      return { stalled: [...state.stalled, result.stalled], work: { ...state.work, mark: result.mark } };
    case "steer":
      return { task: `${state.task}\n\n${result.message}`, stalled: [], round: NEW_ROUND, work: reopened(state.work) };
    case "retest":
      return { surveyed: false, round: NEW_ROUND };
    case "reopen":
      return { stalled: state.work.ending === "stopped" ? state.stalled : [], work: reopened(state.work) };
    case "interrupt":
      return {};
    case "rank":
    case "propose":
    case "try":
    case "check":
    case "stale":
      return learnFromHarness(state, result);
    default:
      return learnFromModel(state, result);
  }
}
