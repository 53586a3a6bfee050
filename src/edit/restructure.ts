import type { Graph } from "../graph/graph.js";
import { linesToRename } from "../graph/parse.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { usersOf } from "../graph/users.js";
import { lastName } from "./definitions.js";
import { propose } from "./draft.js";
import { createDrafts } from "./drafts.js";
import { type EditOptions, type Proposal, Refusal } from "./proposal.js";
import { withoutQuoted } from "./scan.js";
import { isBlank, spliced } from "./source.js";

// Changes that the graph can work out, and so need no code from a model.

const NAME = /^[\p{L}_$#][\p{L}\p{N}_$]*[?!]?$/u;

/** Matches a name as a whole word. */
export function wordPattern(name: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}_$])${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\p{N}_$])`, "gu");
}

/** Renames a symbol where it is defined or overridden, and in the symbols that use it by a resolved edge. */
export function proposeRename(graph: Graph, symbol: CodeSymbol, name: string, options: EditOptions): Promise<Proposal> {
  return propose(graph.tree, options, async () => {
    const old = lastName(symbol.name);
    if (!NAME.test(name) || !NAME.test(old))
      throw new Refusal("no-match", `${old} cannot be renamed to ${name}. Give one word.`);
    const taken = symbol.name.slice(0, -old.length) + name;
    if (graph.symbolsIn(symbol.path).some((other) => other.name === taken)) {
      throw new Refusal("ambiguous", `${symbol.path} has a ${taken} already. Choose another name.`);
    }

    const definitions = new Set([symbol.id]);
    for (const id of definitions) for (const overrider of graph.overridersOf(id)) definitions.add(overrider);
    const defined = [...definitions].flatMap((id) => graph.symbol(id) ?? []);
    const places = [...defined, ...defined.flatMap(({ path, name }) => usersOf(graph, path, name))];
    const ids = new Set(places.map(({ id }) => id));

    const drafts = createDrafts(graph.tree, options);
    for (const path of new Set(places.map(({ path }) => path))) {
      const draft = drafts.open(path);
      const { lines, code } = await linesToRename(path, draft.source.lines, old);
      for (const [at, line] of code.entries()) {
        const owner = line.includes(old) ? graph.symbolAt(path, at + 1) : undefined;
        // Imports and lists of exports belong to no symbol but the file.
        const isListing = (owner?.kind === "module" || owner?.name === "__all__") && symbol.kind !== "method";
        if (!owner || !(ids.has(owner.id) || isListing)) continue;
        let renamed = lines[at] ?? line;
        const inTemplate = renamed !== line;
        for (const { index } of [...line.matchAll(wordPattern(old))].reverse()) {
          if (isUse(symbol, line, index, isListing, inTemplate))
            renamed = renamed.slice(0, index) + name + renamed.slice(index + old.length);
        }
        draft.source = spliced(draft.source, { start: at, count: 1, lines: [renamed] });
      }
    }
    return drafts.all();
  });
}

/** A word in a module's path or in a sentence is no use of the symbol, nor is a variable that shares a method's name. */
function isUse(
  { kind, name }: CodeSymbol,
  line: string,
  index: number,
  isListing: boolean,
  inTemplate: boolean,
): boolean {
  const [before, after] = [line.slice(0, index), line.slice(index + lastName(name).length)];
  if (/[/\\]$|^\s*from\s+[\w.]*$/.test(before) || /^[/\\]/.test(after)) return false;
  const isQuoted = /["'`]/.test(withoutQuoted(before));
  const isListed = isListing && /["']$/.test(before) && /^["']/.test(after);
  if (isQuoted && !isListed && !/([{.]|\$\()$/.test(before) && !after.startsWith("(")) return false;
  return (
    kind !== "method" || inTemplate || /(\.|::|->)$/.test(before) || /^\s*[(<]/.test(after) || /\bdef\s+$/.test(before)
  );
}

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
