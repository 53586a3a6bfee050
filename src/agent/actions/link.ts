import { requireSymbol } from "../../graph/lookup.js";
import { anchorTo } from "../../memory/anchors.js";
import type { Action } from "../action.js";

export const link: Action = {
  usage: "link SYMBOL SYMBOL WHY - record a call that callers misses",
  purpose: "remember",
  argument: /^\S+ +\S+/,
  perform({ run: { graph } }, { argument }) {
    const [from = "", to = "", ...why] = argument.replace(/^(\S+) +(to|->) /, "$1 ").split(/ +/);
    const anchors = [from, to].map((name) => anchorTo(graph, requireSymbol(graph, name)));
    return { text: "Linked.", learned: [{ kind: "link", text: why.join(" ") || "calls it", anchors }] };
  },
};
