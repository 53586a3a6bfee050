import { z } from "zod";
import { proposeRename } from "../edit/rename.js";
import { proposeMove } from "../edit/restructure.js";
import { requireSymbol } from "../graph/lookup.js";
import { applyProposal, editOptions } from "./change.js";
import { defineTool, TAKES } from "./tool.js";

export const rename = defineTool({
  name: "rename",
  description: "Rename a symbol and its uses, or move a file",
  schema: z.object({ from: z.string().min(1), to: z.string().min(1) }),
  effect: "changes",
  needs: "graph",
  verbs: {
    rename: {
      usage: "rename SYMBOL NAME - updates its uses too; also moves a PATH",
      takes: TAKES.twoPlaces,
      read: (text) => ({ from: text.replace(/ .*/, ""), to: text.replace(/.* /, "") }),
    },
  },
  action: ({ from, to }) => ["rename", `${from} ${to}`],

  async run({ from, to }, context) {
    await context.refresh();
    const { graph } = context;
    const [symbol, options] = [requireSymbol(graph, from), editOptions(context)];
    const proposal =
      symbol.kind === "module"
        ? proposeMove(graph, symbol.path, to, options)
        : proposeRename(graph, symbol, to.replace(/^.*[.:]/, ""), options);
    return applyProposal(context, await proposal);
  },
});
