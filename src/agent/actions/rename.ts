import { proposeMove, proposeRename } from "../../edit/restructure.js";
import { requireSymbol } from "../../graph/lookup.js";
import { type Action, TAKES, twoPlaces } from "../action.js";
import { changesOf, editOptions } from "./edit.js";

export const rename: Action = {
  usage: "rename SYMBOL NAME - updates its uses too; also moves a PATH",
  purpose: "change",
  argument: TAKES.twoPlaces,
  async propose(turn, { argument }) {
    const { graph } = turn.run;
    const [from, to] = twoPlaces(argument);
    const symbol = requireSymbol(graph, from);
    const options = editOptions(turn);
    const proposal =
      symbol.kind === "module"
        ? proposeMove(graph, symbol.path, to, options)
        : proposeRename(graph, symbol, to.replace(/^.*[.:]/, ""), options);
    return changesOf(turn, await proposal);
  },
};
