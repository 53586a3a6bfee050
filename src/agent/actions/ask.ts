import { KeyholeError } from "../../errors.js";
import { type Action, TAKES } from "../action.js";

const MOST_CALLS = 10;
/** One to read, and one to answer. */
const LEAST_CALLS = 2;

export const ask: Action = {
  usage: "ask QUESTION - a helper reads the code and answers briefly",
  purpose: "delegate",
  argument: TAKES.text,
  async perform({ run, state, calls }, { argument }) {
    const spare = run.rules.callLimit - state.cost.modelCalls - 1;
    const share = Math.min(MOST_CALLS, Math.floor(spare / calls.filter(({ verb }) => verb === "ask").length));
    if (share < LEAST_CALLS) throw new KeyholeError("refused", "Too few steps are left for a helper.");
    return { text: await run.delegate(argument, share) };
  },
};
