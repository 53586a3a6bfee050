import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import type { Embedder } from "../model/embed/open.js";
import { readLines, readSource } from "../workspace/files.js";
import type { Tree } from "../workspace/tree.js";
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

/** Reads each file once for each scene. */
function linesBy(read: (tree: Tree, path: string) => string[]) {
  const openFiles = perScene(() => new Map<string, string[]>());
  return (scene: Scene, path: string): string[] => {
    const lines = openFiles(scene).get(path) ?? read(scene.graph.tree, path);
    openFiles(scene).set(path, lines);
    return lines;
  };
}

/** Only to be measured: secrets are not masked, since looking for them would take a tenth of a search. */
export const linesOf = linesBy((tree, path) => readSource(tree, path)?.split(/\r?\n/) ?? []);
const maskedLinesOf = linesBy(readLines);

/** The members of a class or module are candidates themselves, so only its first lines speak for it. */
const MOST_LINES = { container: 20, other: 300 };

function ownText(lines: string[], { kind, startLine, endLine }: CodeSymbol): string {
  const most = kind === "module" || kind === "class" ? MOST_LINES.container : MOST_LINES.other;
  return lines.slice(startLine - 1, Math.min(endLine, startLine - 1 + most)).join("\n");
}

/** Only to be measured, like `linesOf`. */
export const sourceOf = (scene: Scene, symbol: CodeSymbol) => ownText(linesOf(scene, symbol.path), symbol);

/** For text that may leave Keyhole, as it does to an embedder's server. */
export const maskedSourceOf = (scene: Scene, symbol: CodeSymbol) => ownText(maskedLinesOf(scene, symbol.path), symbol);
