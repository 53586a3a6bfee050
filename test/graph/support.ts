import { onTestFinished } from "vitest";
import { openGraph } from "../../src/graph/graph.js";
import { symbolLabel } from "../../src/graph/symbol.js";
import { makeTree } from "../support/tree.js";

export function graphOf(tree) {
  const graph = openGraph(tree);
  onTestFinished(() => graph.close());
  return graph;
}

export async function indexed(files: Record<string, string | Uint8Array>) {
  const tree = makeTree(files);
  const graph = graphOf(tree);
  return { tree, graph, summary: await graph.refresh() };
}

export const allSymbols = (graph) => graph.files().flatMap(({ path }) => graph.symbolsIn(path));

/** Every edge as `SOURCE kind TARGET`, with `?` after the kind of a guessed one. */
export function edgeLines(graph, label = symbolLabel): string[] {
  return allSymbols(graph).flatMap((source) =>
    graph
      .edgesFrom(source.id)
      .map(
        ({ kind, guessed, target }) => `${label(source)} ${kind}${guessed ? "?" : ""} ${label(graph.symbol(target))}`,
      ),
  );
}

/** The edges of these kinds in a tree, sorted. */
export async function edgesIn(files: Record<string, string>, kinds = "calls") {
  const { graph } = await indexed(files);
  return edgeLines(graph)
    .filter((line) => new RegExp(` (${kinds})\\?? `).test(line))
    .sort();
}
