import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { KeyholeError } from "../errors.js";
import { isWithin } from "../workspace/grep.js";
import { allowPath } from "../workspace/policy.js";
import { treePath } from "../workspace/tree.js";
import type { Graph } from "./graph.js";
import type { LiveGraph } from "./live.js";
import { findSymbols, requireSymbol } from "./lookup.js";
import { type CodeSymbol, symbolLabel } from "./symbol.js";

type Finder = Pick<LiveGraph, "graph" | "dependency">;

/** The tree, or an installed dependency. The paths of a dependency are written after its name. */
interface Home {
  graph: Graph;
  prefix: string;
}

const INSTALLED = /^.*(?:node_modules|site-packages)\//;
/** `@scope/name`, or a Go module such as `host/owner/name/v2`. */
const MOST_NAME_PARTS = 4;
const NAMES_OFFERED = 12;

export const isInstalled = (path: string) => INSTALLED.test(path);

/** What `path::Symbol` or a shorter form names, in the tree or else in a dependency. */
export async function findPlace(finder: Finder, name: string): Promise<Home & { symbol: CodeSymbol }> {
  const own = { graph: finder.graph, prefix: "", rest: name };
  const { graph, prefix, rest } =
    findSymbols(finder.graph, name).length > 0 ? own : ((await inDependency(finder, name)) ?? own);
  const namesakes = findSymbols(graph, rest);
  // Overloads and accessors share a name, and the last is the one with the body.
  const last = new Set(namesakes.map(symbolLabel)).size === 1 && namesakes.at(-1);
  if (last) return { graph, prefix, symbol: last };

  const [file = "", wanted] = rest.split("::");
  const [module, ...parts] = graph.symbolsIn(file);
  const reason = !module && existsSync(resolve(graph.tree.root, file)) && graph.whySkipped(allowPath(graph.tree, file));
  if (reason) throw new KeyholeError("refused", `${file} is not indexed: ${reason}. Use grep to see lines of it.`);
  if (wanted && parts.length > 0 && graph.symbolsNamed(wanted.replace(/^.*\./, "")).length === 0) {
    const names = [
      ...parts.slice(0, NAMES_OFFERED).map((part) => part.name),
      ...(parts.length > NAMES_OFFERED ? ["…"] : []),
    ];
    throw new KeyholeError("input", `${file} has no ${wanted}. It has: ${names.join(", ")}.`);
  }
  return { graph, prefix, symbol: requireSymbol(graph, rest) };
}

/** A query and the area to look in: the one given, or that its last words name, as `in FOLDER` or a path. */
export async function splitArea(
  finder: Finder,
  written: string,
  given?: string,
): Promise<Home & { path: string; query: string }> {
  const [, query = "", named, path] = given
    ? ["", written, given]
    : (/^(.+?) +(?:in +(\S+)|(\.|\S*\/\S*))$/.exec(written) ?? []);
  const name = (named ?? path)?.replace(/[`"']/g, "");
  const area = name === undefined ? undefined : await findArea(finder, name);
  if (given && !area) throw new KeyholeError("input", `There is no file or folder ${given}.`);
  return area ? { ...area, query } : { graph: finder.graph, prefix: "", path: "", query: written };
}

/** The file or folder of this name, in the tree or else in a dependency. Its `path` is "" for the whole of either. */
export async function findArea(finder: Finder, written: string): Promise<(Home & { path: string }) | undefined> {
  const { graph } = finder;
  const path = treePath(graph.tree, written);
  if (path !== undefined && !isInstalled(`${path}/`) && existsSync(resolve(graph.tree.root, path)))
    return { graph, prefix: "", path };
  const found = await inDependency(finder, written.replace(/\/$/, ""));
  return found?.graph.files().some((file) => isWithin(file.path, found.rest))
    ? { ...found, path: found.rest }
    : undefined;
}

async function inDependency(finder: Finder, written: string): Promise<(Home & { rest: string }) | undefined> {
  const text = written.replace(INSTALLED, "");
  const ends = [...`${text}/`.matchAll(/::|[/.]/g)].slice(0, MOST_NAME_PARTS + 1);
  for (const { 0: separator, index } of ends) {
    const name = text.slice(0, index);
    const graph = await finder.dependency(name);
    // A module of one file is its own first path.
    const rest = /^\.py\b/.test(text.slice(index)) ? text : text.slice(index + separator.length);
    if (graph) return { graph, prefix: `${name}/`, rest };
  }
  return undefined;
}
