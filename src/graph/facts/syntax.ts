import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import type { Language as Grammar, Node, Parser, Query } from "web-tree-sitter";

/** What it takes to parse a language. */
export interface Parsable {
  /** A WebAssembly file in a package. */
  grammar: string;
  /** Files in `assets/queries/`, joined into one query. */
  queries: string[];
  load(): Promise<{
    /** The text as the grammar should see it, with every offset kept. */
    prepare?(text: string): string;
  }>;
}

interface Syntax {
  parser: Parser;
  /** Compiled on first use: checking a file's syntax needs none. */
  query(names: string[]): Query;
}

export const DEFAULT_TIERING_BUDGET = 1_800_000;
const LATE_TIERING_BUDGET = 2_000_000_000;

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const loaded = new Map<string, Promise<Syntax>>();

/**
 * V8 optimizes a WebAssembly function once it has used up a budget that is fixed when its module is loaded. With the
 * default, parsing one file sets off compilation that costs more than the parse. Workers parse enough to earn it back.
 */
async function withLateOptimization<Result>(load: () => Promise<Result>): Promise<Result> {
  if (!isMainThread) return load();
  setFlagsFromString(`--wasm-tiering-budget=${LATE_TIERING_BUDGET}`);
  try {
    return await load();
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${DEFAULT_TIERING_BUDGET}`);
  }
}

async function loadRuntime(fresh?: typeof import("web-tree-sitter")) {
  const treeSitter = fresh ?? (await import("web-tree-sitter"));
  // Emscripten turns the object that holds its options into its module.
  const module: Partial<Memory> = {};
  await withLateOptimization(() => treeSitter.Parser.init(module));
  shortenIntegerAccess(module as Memory);
  return treeSitter;
}

/** The part of an Emscripten module through which web-tree-sitter passes nodes to and from WebAssembly. */
interface Memory {
  HEAP_DATA_VIEW: DataView;
  getValue(address: number, type: string): number;
  setValue(address: number, value: number, type: string): void;
}

/** Each use of a node moves five to ten integers, and the general accessors parse the name of the type for each. */
function shortenIntegerAccess(memory: Memory): void {
  const { getValue, setValue } = memory;
  memory.getValue = (address, type) =>
    type === "i32" ? memory.HEAP_DATA_VIEW.getInt32(address, true) : getValue(address, type);
  memory.setValue = (address, value, type) =>
    type === "i32" ? memory.HEAP_DATA_VIEW.setInt32(address, value, true) : setValue(address, value, type);
}

async function loadSyntax(file: string): Promise<Syntax> {
  runtime ??= loadRuntime();
  const { Language, Parser, Query } = await runtime;
  const wasm = readFileSync(createRequire(import.meta.url).resolve(file));
  const grammar: Grammar = await withLateOptimization(() => Language.load(wasm));
  const queries = new Map<string, Query>();
  return {
    parser: new Parser().setLanguage(grammar),
    query(names) {
      const query = queries.get(names.join()) ?? new Query(grammar, names.map(readQuery).join("\n"));
      queries.set(names.join(), query);
      return query;
    },
  };
}

function syntaxOf({ grammar }: Parsable): Promise<Syntax> {
  const syntax = loaded.get(grammar) ?? loadSyntax(grammar);
  loaded.set(grammar, syntax);
  return syntax;
}

function readQuery(name: string): string {
  return readFileSync(new URL(`../../../assets/queries/${name}.scm`, import.meta.url), "utf8");
}

/** Parses the text for `read`. Nodes live in WebAssembly memory, and are freed when it returns. */
export async function withSyntaxTree<Result>(
  entry: Parsable,
  text: string,
  read: (root: Node, query: () => Query) => Result,
): Promise<Result> {
  const { parser, query } = await syntaxOf(entry);
  const prepared = (await entry.load()).prepare?.(text) ?? text;
  return guarded(() => {
    const tree = parser.parse(prepared);
    if (!tree) throw new Error(`${entry.grammar} gave no tree.`);
    try {
      return read(tree.rootNode, () => query(entry.queries));
    } finally {
      tree.delete();
    }
  });
}

/** Whether the parser gets through a text with at most this much processor time after its first error. */
export async function recoversWithin(entry: Parsable, text: string, milliseconds: number): Promise<boolean> {
  const { parser } = await syntaxOf(entry);
  let firstError: NodeJS.CpuUsage | undefined;
  const progressCallback = ({ hasError }: { hasError: boolean }) => {
    if (hasError) firstError ??= process.cpuUsage();
    return firstError !== undefined && process.cpuUsage(firstError).user > 1000 * milliseconds;
  };
  return guarded(() => {
    const tree = parser.parse(text, null, { progressCallback });
    // A parser that was stopped would otherwise take up the same text again.
    parser.reset();
    tree?.delete();
    return tree !== null;
  });
}

/** Deep enough nesting overflows WebAssembly's stack and spoils its memory, so later parses get a new instance. */
function guarded<Result>(parse: () => Result): Result {
  try {
    return parse();
  } catch (cause) {
    if (!(cause instanceof Error && cause.name === "RuntimeError")) throw cause;
    const require = createRequire(import.meta.url);
    delete require.cache[require.resolve("web-tree-sitter")];
    runtime = loadRuntime(require("web-tree-sitter"));
    loaded.clear();
    throw new RangeError("The code is nested too deeply to parse.", { cause });
  }
}

export function linesOf(first: Node, last = first): { startLine: number; endLine: number } {
  const startLine = first.startPosition.row + 1;
  const { row, column } = last.endPosition;
  return { startLine, endLine: Math.max(startLine, column === 0 ? row : row + 1) };
}

export const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;

export const fields = (node: Node | null | undefined, name: string): Node[] =>
  node?.childrenForFieldName(name).filter((child) => child.isNamed) ?? [];

export const childOfType = (node: Node | null | undefined, type: string): Node | undefined =>
  node?.children.find((child) => child.type === type);

/** Named children, without comments. */
export const childrenOf = (node: Node | null | undefined): Node[] =>
  node?.namedChildren.filter((child) => !child.isExtra) ?? [];
