import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { propose } from "./draft.js";
import { createDrafts } from "./drafts.js";
import type { EditOptions, Proposal } from "./proposal.js";
import { isBlank, spliced } from "./source.js";

// Changes that the graph can work out, and so need no code from a model.

/** Moves a file, byte for byte and with its mode. */
export function proposeMove(graph: Graph, from: string, to: string, options: EditOptions): Promise<Proposal> {
  return propose(graph.tree, options, async () => {
    const drafts = createDrafts(graph.tree, options);
    drafts.move(from, to);
    return drafts.all();
  });
}

/** Removes a symbol, with the blank lines that set it off. */
export function proposeRemoval(graph: Graph, symbol: CodeSymbol, options: EditOptions): Promise<Proposal> {
  return propose(graph.tree, options, async () => {
    const draft = createDrafts(graph.tree, options).open(symbol.path);
    const { lines } = draft.source;
    const above = lines.slice(0, symbol.startLine - 1).findLastIndex((line) => !isBlank(line)) + 1;
    const below = lines.findIndex((line, at) => at >= symbol.endLine && !isBlank(line));
    const [start, end] = above < symbol.startLine - 1 || below < 0 ? [above, symbol.endLine] : [above, below];
    draft.source = spliced(draft.source, { start, count: end - start, lines: [] });
    return [draft];
  });
}
