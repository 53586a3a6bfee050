import { calleesOf, callersOf } from "../../graph/calls.js";
import { type Action, TAKES } from "../action.js";
import { findPlace } from "../places.js";
import { linkedLine } from "../wording.js";

const following = (walk: typeof callersOf, usage: string): Action => ({
  usage,
  purpose: "navigate",
  argument: TAKES.place,
  async perform({ run }, { argument }) {
    const { graph, prefix, symbol } = await findPlace(run, argument);
    const lines = walk(graph, symbol).map((linked) => prefix + linkedLine(linked));
    return { text: lines.join("\n") || "The graph knows of none. grep finds uses that it cannot see." };
  },
});

export const callers = following(callersOf, "callers SYMBOL");
export const callees = following(calleesOf, "callees SYMBOL");
