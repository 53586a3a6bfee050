import { requireSymbol } from "../../graph/lookup.js";
import { recentCommits } from "../../workspace/history.js";
import { type Action, TAKES } from "../action.js";

const MOST_COMMITS = 6;

export const history: Action = {
  usage: "history SYMBOL",
  purpose: "navigate",
  argument: TAKES.place,
  perform({ run: { graph } }, { argument }) {
    const { path, kind, startLine, endLine } = requireSymbol(graph, argument);
    const commits = recentCommits(
      graph.tree,
      { path, lines: kind === "module" ? undefined : [startLine, endLine] },
      MOST_COMMITS,
    );
    return { text: commits.join("\n") || "No commit has touched it." };
  },
};
