import { openSource, sightOf } from "../../dist/context/source.js";
import { Refusal } from "../../dist/edit/proposal.js";
import { proposeEdit } from "../../dist/edit/propose.js";
import { KeyholeError } from "../../dist/errors.js";
import { readActions } from "../../dist/tools/action-lines.js";
import { VERBS } from "../../dist/tools/table.js";

/** What the product makes of a reply: `changes`, or an `error`. Nothing is written. */
export async function proposalFor(graph, reply) {
  const { form, path, name, startLine, endLine, text, finish } = reply;
  if (finish === "length") return { error: "cut off" };
  if (form === "edit-symbol" || form === "search-replace") return asActions(graph, reply);
  const symbol = graph.symbolsIn(path).find((one) => one.name === name && one.startLine === startLine);
  return proposeEdit(graph, text, { target: form === "region" ? { path, startLine, endLine } : symbol });
}

/** As in a run, after the model has read the code. */
async function asActions(graph, { path, startLine, endLine, text }) {
  const sight = sightOf(await openSource(graph.tree, path), [[startLine, endLine]], "read");
  const changes = [];
  const context = {
    graph,
    conversation: [{ type: "result", ...sight }],
    gate: { diagnose: () => [] },
    refresh() {},
    graphFor: () => graph,
    write: (some) => changes.push(...some),
  };
  try {
    for (const { verb, argument, body } of readActions(text).calls) {
      const { tool, read } = VERBS.get(verb) ?? {};
      if (["edit", "write", "rename", "delete"].includes(tool?.name)) await tool.run(read(argument, body), context);
    }
    return changes.length > 0 ? { changes } : { error: "no action" };
  } catch (error) {
    if (error instanceof Refusal || error instanceof KeyholeError) return { error: error.message };
    throw error;
  }
}
