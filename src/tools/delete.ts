import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { proposeEdit } from "../edit/propose.js";
import { proposeRemoval } from "../edit/restructure.js";
import { KeyholeError } from "../errors.js";
import { findSymbols } from "../graph/lookup.js";
import { isFolder } from "../workspace/sandbox/paths.js";
import { applyProposal, editOptions } from "./change.js";
import { defineTool, TAKES } from "./tool.js";

export const remove = defineTool({
  name: "delete",
  description: "Delete a file or path::Symbol",
  schema: z.object({ path: z.string().min(1) }),
  effect: "changes",
  verbs: { delete: { usage: "delete SYMBOL - or PATH", takes: TAKES.place, read: (path) => ({ path }) } },
  action: ({ path }) => ["delete", path],

  async run({ path }, context) {
    await context.refresh();
    const [{ graph }, options, file] = [context, editOptions(context), join(context.graph.tree.root, path)];
    if (existsSync(file) && isFolder(file)) throw new KeyholeError("refused", `${path} is a folder. Use \`rm -r\`.`);
    const [symbol, other] = findSymbols(graph, path);
    const isSymbol = symbol && !other && symbol.kind !== "module";
    const proposal = isSymbol ? proposeRemoval(graph, symbol, options) : proposeEdit(graph, `delete ${path}`, options);
    return applyProposal(context, await proposal, { overwrites: true });
  },
});
