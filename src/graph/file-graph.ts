import { KeyholeError } from "../errors.js";
import { readText } from "../workspace/files.js";
import { allowPath } from "../workspace/policy.js";
import type { Tree } from "../workspace/tree.js";
import { extractFacts } from "./facts/extract.js";
import type { FileSymbol } from "./facts/facts.js";
import { Graph } from "./graph.js";
import type { CodeSymbol } from "./symbol.js";

/** The symbols of one file, straight from its text. It answers for that file while the index is still being built. */
class FileGraph extends Graph {
  constructor(
    tree: Tree,
    private readonly symbols: FileSymbol[],
  ) {
    super(tree);
  }

  override symbolsIn(path: string): CodeSymbol[] {
    return this.where((symbol) => symbol.path === path);
  }

  override symbolsNamed(lastName: string): CodeSymbol[] {
    return this.where((symbol) => symbol.lastName === lastName);
  }

  override symbolAt(path: string, line: number): CodeSymbol | undefined {
    return this.symbolsIn(path).findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
  }

  /** No file of the index has ids this low, so no edge is taken for one of theirs. */
  private where(fits: (symbol: FileSymbol) => boolean): CodeSymbol[] {
    return this.symbols.flatMap((symbol, id) => (fits(symbol) ? { ...symbol, id } : []));
  }
}

/** For a place that starts with the whole path of a file that may be read, as `path` and `path::Symbol` do. */
export async function graphOfFile(tree: Tree, place: string): Promise<Graph | undefined> {
  try {
    const path = allowPath(tree, place.replace(/::.*|:[\d-]+$/s, ""));
    const text = readText(tree, path);
    return text === undefined ? undefined : new FileGraph(tree, (await extractFacts(path, text)).symbols);
  } catch (error) {
    if (error instanceof KeyholeError) return undefined;
    throw error;
  }
}
