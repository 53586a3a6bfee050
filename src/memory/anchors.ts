import type { Graph } from "../graph/graph.js";
import type { CodeSymbol, ParsedSymbol } from "../graph/symbol.js";
import { readLines } from "../workspace/files.js";
import { fingerprint } from "../workspace/fingerprint.js";
import { type Anchor, listEntries } from "./entries.js";
import type { Memory } from "./memory.js";

export function anchorTo({ tree }: Graph, { path, name, startLine, endLine }: ParsedSymbol): Anchor {
  const lines = readLines(tree, path).slice(startLine - 1, endLine);
  return { path, name, hash: fingerprint(lines.join("\n")) };
}

export function anchorLabel({ path, name }: Omit<Anchor, "hash">): string {
  return name === path ? path : `${path}::${name}`;
}

/** The symbols that an anchor names now: none if its code is gone, several if that is overloaded. */
export function anchored(graph: Graph, { path, name }: Anchor): CodeSymbol[] {
  return graph.symbolsIn(path).filter((symbol) => symbol.name === name);
}

/** Whether any of the code has changed or gone since it was anchored. */
export function isStale(graph: Graph, anchors: readonly Anchor[]): boolean {
  return anchors.some((anchor) => !anchored(graph, anchor).some((one) => anchorTo(graph, one).hash === anchor.hash));
}

/** Gives the graph the learned links whose two ends still exist. They hold until its next refresh. */
export function addLearnedLinks(graph: Graph, memory: Memory): void {
  graph.learnedEdges = listEntries(memory, ["link"]).flatMap(({ anchors }) => {
    const [source, target] = anchors.map((anchor) => anchored(graph, anchor)[0]?.id);
    return source && target ? [{ source, target, kind: "learned", guessed: false } as const] : [];
  });
}
