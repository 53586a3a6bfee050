import { type Graph, openGraph } from "../../graph/graph.js";
import type { Span, SymbolKind } from "../../graph/symbol.js";
import { gatherEvidence } from "../../search/evidence.js";
import type { Columns } from "../../search/network.js";
import { columnsOf } from "../../search/ranker.js";
import type { Scene } from "../../search/scene.js";
import { ALL_SIGNALS } from "../../search/signals.js";
import { openTree } from "../../workspace/tree.js";

/** One query, with the right answer and all that the ranker would see. */
export interface Example {
  id: string;
  /** Examples of one repository are trained on together or held out together. */
  repository: string;
  /** A `lookup` asks for something by its own words. It is trained on and never scored. */
  kind: "issue" | "commit" | "bug" | "lookup";
  candidates: (Span & { kind: SymbolKind })[];
  columns: Columns;
  gold: { files: string[]; spans: Span[] };
}

export async function exampleOf(scene: Scene, about: Omit<Example, "candidates" | "columns">): Promise<Example> {
  const evidence = await gatherEvidence(scene, ALL_SIGNALS);
  return {
    ...about,
    candidates: evidence.candidates.map(({ path, kind, startLine, endLine }) => ({ path, kind, startLine, endLine })),
    columns: new Map([...columnsOf(evidence)].map(([name, values]) => [name, Float32Array.from(values)])),
  };
}

/** At least half of the result's lines lie in the span. */
export function liesIn(result: Span, span: Span): boolean {
  const shared = Math.min(result.endLine, span.endLine) - Math.max(result.startLine, span.startLine) + 1;
  return result.path === span.path && 2 * shared >= result.endLine - result.startLine + 1;
}

export async function withIndexed<Result>(root: string, work: (graph: Graph) => Promise<Result>): Promise<Result> {
  const graph = openGraph(openTree(root));
  try {
    await graph.refresh();
    return await work(graph);
  } finally {
    graph.close();
  }
}
