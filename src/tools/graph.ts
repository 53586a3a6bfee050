import { z } from "zod";
import { linkedLine } from "../context/wording.js";
import { calleesOf, callersOf } from "../graph/calls.js";
import { impactOf } from "../graph/impact.js";
import { pathBetween } from "../graph/path.js";
import { findPlace } from "../graph/places.js";
import { symbolLabel } from "../graph/symbol.js";
import { recentCommits } from "../workspace/history.js";
import { defineTool, TAKES } from "./tool.js";

const MOST_COMMITS = 6;
const RELATIONS = ["callers", "callees", "path", "impact", "history"] as const;

const following = (show: (typeof RELATIONS)[number]) => ({
  usage: `${show} SYMBOL`,
  takes: TAKES.place,
  read: (symbol: string) => ({ show, symbol }),
});

export const graph = defineTool({
  name: "graph",
  description: "Follow the code graph from a symbol",
  schema: z.object({ show: z.enum(RELATIONS), symbol: z.string().min(1), to: z.string().optional() }),
  effect: "looks",
  needs: "graph",
  verbs: {
    callers: following("callers"),
    callees: following("callees"),
    impact: following("impact"),
    history: following("history"),
    path: {
      usage: "path SYMBOL SYMBOL",
      takes: TAKES.twoPlaces,
      read: (text) => ({ show: "path" as const, symbol: text.replace(/ .*/, ""), to: text.replace(/.* /, "") }),
    },
  },
  action: ({ show, symbol, to }) => [show, to ? `${symbol} ${to}` : symbol],

  async run({ show, symbol: name, to = "" }, context) {
    await context.refresh();
    const { graph, prefix, symbol } = await findPlace(context, name);
    if (show === "history") {
      const lines = symbol.kind === "module" ? undefined : ([symbol.startLine, symbol.endLine] as [number, number]);
      const commits = recentCommits(graph.tree, { path: symbol.path, lines }, MOST_COMMITS);
      return { text: commits.join("\n") || "No commit has touched it." };
    }
    if (show === "path") {
      const way = pathBetween(graph, symbol, (await findPlace(context, to)).symbol);
      const labels = way && [symbolLabel(symbol), ...way.map(linkedLine)];
      return { text: labels?.join("\n-> ") ?? "The graph knows of no such path." };
    }
    const neighbours = show === "callers" ? callersOf : calleesOf;
    const found = show === "impact" ? impactOf(graph, symbol).affected : neighbours(graph, symbol);
    const lines = found.map((linked) => prefix + linkedLine(linked));
    return { text: lines.join("\n") || "The graph knows of none. grep finds uses that it cannot see." };
  },
});
