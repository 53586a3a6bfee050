import { storeOutput } from "../../memory/outputs.js";
import { estimateTokens } from "../../model/estimate.js";
import { pageOf } from "../actions/open.js";
import type { Hook } from "../hooks.js";

/** Actions fit their output to the budget by an estimate of their own, which may be a little off. */
const SLACK = 1.15;

/** Stores an output that is too long, and shows its first page. */
export const capOutput: Hook = {
  after(_call, output, { run, budget }) {
    if (estimateTokens(output) <= budget * SLACK) return output;
    return pageOf(output, storeOutput(run.graph.tree, run.id, output), budget);
  },
};
