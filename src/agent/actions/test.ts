import type { Action } from "../action.js";
import { testProgress } from "../progress.js";

export const test: Action = {
  usage: "test",
  purpose: "check",
  // The harness chooses which tests to run, whatever file is named.
  argument: /^\S*$/,
  async perform({ run, state, onTrial, budget }) {
    const { text, meetsGoal } = await testProgress(run, state, budget, onTrial);
    return { text, claim: meetsGoal ? "" : undefined };
  },
};
