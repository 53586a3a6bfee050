import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import type { Embedder } from "../model/embed/open.js";
import { readLines } from "../workspace/files.js";
import { boilerplateTest } from "./boilerplate.js";
import { type Query, type QueryText, textOfQuery } from "./query.js";

/** One query against one graph. */
export interface Scene {
  graph: Graph;
  query: Query;
  text: QueryText;
  /** How many results are wanted, and from which files. */
  top: number;
  within(path: string): boolean;
  embedder?: Embedder;
}

export function createScene(
  graph: Graph,
  query: Query,
  options: Partial<Pick<Scene, "top" | "within" | "embedder">> = {},
): Scene {
  const { top = 10, within = () => true, embedder } = options;
  return { graph, query, text: textOfQuery(query, boilerplateTest(graph)), top, within, embedder };
}

/** Work that several signals need is done once for each scene, by whichever asks first. */
export function perScene<Value>(compute: (scene: Scene) => Value): (scene: Scene) => Value {
  const known = new WeakMap<Scene, Value>();
  return (scene) => {
    if (!known.has(scene)) known.set(scene, compute(scene));
    return known.get(scene) as Value;
  };
}

const openFiles = perScene(() => new Map<string, string[]>());

export function linesOf(scene: Scene, path: string): string[] {
  const files = openFiles(scene);
  const lines = files.get(path) ?? readLines(scene.graph.tree, path);
  files.set(path, lines);
  return lines;
}

/** The members of a class or module are candidates themselves, so only its first lines speak for it. */
const MOST_LINES = { container: 20, other: 300 };

export function sourceOf(scene: Scene, { path, kind, startLine, endLine }: CodeSymbol): string {
  const most = kind === "module" || kind === "class" ? MOST_LINES.container : MOST_LINES.other;
  return linesOf(scene, path)
    .slice(startLine - 1, Math.min(endLine, startLine - 1 + most))
    .join("\n");
}
