import { requireSymbol } from "../../graph/lookup.js";
import { pathBetween } from "../../graph/path.js";
import { symbolLabel } from "../../graph/symbol.js";
import { type Action, TAKES, twoPlaces } from "../action.js";
import { linkedLine } from "../wording.js";

export const path: Action = {
  usage: "path SYMBOL SYMBOL",
  purpose: "navigate",
  argument: TAKES.twoPlaces,
  perform({ run: { graph } }, { argument }) {
    const [first, last] = twoPlaces(argument);
    const from = requireSymbol(graph, first);
    const way = pathBetween(graph, from, requireSymbol(graph, last));
    return {
      text: way ? [symbolLabel(from), ...way.map(linkedLine)].join("\n-> ") : "The graph knows of no such path.",
    };
  },
};
