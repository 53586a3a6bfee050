import { KeyholeError } from "../../errors.js";
import { evaluatedTokens } from "../../memory/cost.js";
import { type Action, TAKES } from "../action.js";
import { callsLeft } from "../decide.js";

const MOST_CALLS = 10;
/** One to read, and one to answer. */
const LEAST_CALLS = 2;

export const ask: Action = {
  usage: "ask QUESTION - a helper reads the code and answers briefly",
  purpose: "delegate",
  argument: TAKES.text,
  async perform({ run, state, calls }, { argument }) {
    const helpers = calls.filter(({ verb }) => verb === "ask").length;
    const share = Math.min(MOST_CALLS, Math.floor((callsLeft(state, run.rules) - 1) / helpers));
    if (share < LEAST_CALLS) throw new KeyholeError("refused", "Too few steps are left for a helper.");
    const tokenLimit = (run.rules.tokenLimit - evaluatedTokens(state.cost)) / helpers;
    return { text: await run.delegate(argument, { callLimit: share, tokenLimit }) };
  },
};
