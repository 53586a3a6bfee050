import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import type { Language as Grammar, Node, Parser, Query } from "web-tree-sitter";

/** What it takes to parse a language. */
export interface Parsable {
  /** A WebAssembly file in a package. */
  grammar: string;
  /** See `compileUnoptimized`. */
  hasHugeLexer?: boolean;
  /** Files in `assets/queries/`, joined into one query. */
  queries: string[];
  /** For a text that says that it is in another dialect. */
  variant?(text: string): Pick<Parsable, "grammar" | "queries"> | undefined;
  load(): Promise<{
    /** The text as the grammar should see it, with every offset kept. */
    prepare?(text: string): string;
  }>;
}

/** Node has it, and only the browser's types declare it. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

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

/** By grammar. The flags below hold for the whole process, so the main thread compiles these and lends them to workers. */
export const unoptimizedModules = new Map<string, object>();
const OPTIMIZING_FLAGS = ["wasm-dynamic-tiering", "wasm-tier-up", "wasm-lazy-compilation"];

/**
 * A grammar's lexer is one function. To optimize the largest, V8 takes from 500 MB to 2 GB, and they parse hardly any
 * faster for it. This compiles a grammar once, with the baseline compiler alone.
 */
export function compileUnoptimized(grammar: string): object {
  const known = unoptimizedModules.get(grammar);
  if (known) return known;
  for (const flag of OPTIMIZING_FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    const module = new WebAssembly.Module(readGrammar(grammar));
    unoptimizedModules.set(grammar, module);
    return module;
  } finally {
    for (const flag of OPTIMIZING_FLAGS) setFlagsFromString(`--${flag}`);
  }
}

const readGrammar = (grammar: string) => readFileSync(createRequire(import.meta.url).resolve(grammar));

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

async function loadSyntax(file: string, hasHugeLexer = false): Promise<Syntax> {
  runtime ??= loadRuntime();
  const { Language, Parser, Query } = await runtime;
  const grammar: Grammar = hasHugeLexer
    ? Language.loadSync(compileUnoptimized(file))
    : await withLateOptimization(() => Language.load(readGrammar(file)));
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

/** The parser and the query for a text, and the text as they should see it. */
async function syntaxFor(entry: Parsable, text: string) {
  const { grammar, queries } = entry.variant?.(text) ?? entry;
  const syntax = loaded.get(grammar) ?? loadSyntax(grammar, entry.hasHugeLexer);
  loaded.set(grammar, syntax);
  const { parser, query } = await syntax;
  return { parser, query: () => query(queries), prepared: (await entry.load()).prepare?.(text) ?? text };
}

function readQuery(name: string): string {
  return readFileSync(new URL(`../../../assets/queries/${name}.scm`, import.meta.url), "utf8");
}

/** Some scanners ask for the text again at every token. Given a string, the parser would copy 10 KB of it each time. */
const inChunks = (text: string) => (index: number) => text.slice(index, index + 256);

/** Parses the text for `read`. Nodes live in WebAssembly memory, and are freed when it returns. */
export async function withSyntaxTree<Result>(
  entry: Parsable,
  text: string,
  read: (root: Node, query: () => Query) => Result,
): Promise<Result> {
  const { parser, query, prepared } = await syntaxFor(entry, text);
  return guarded(() => {
    const tree = parser.parse(inChunks(prepared));
    if (!tree) throw new Error(`${entry.grammar} gave no tree.`);
    try {
      return read(tree.rootNode, query);
    } finally {
      tree.delete();
    }
  });
}

/** Whether the parser gets through a text with at most this much processor time after its first error. */
export async function recoversWithin(entry: Parsable, text: string, milliseconds: number): Promise<boolean> {
  const { parser, prepared } = await syntaxFor(entry, text);
  let firstError: NodeJS.CpuUsage | undefined;
  const progressCallback = ({ hasError }: { hasError: boolean }) => {
    if (hasError) firstError ??= process.cpuUsage();
    return firstError !== undefined && process.cpuUsage(firstError).user > 1000 * milliseconds;
  };
  return guarded(() => {
    const tree = parser.parse(inChunks(prepared), null, { progressCallback });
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

/** Comments lie in one flat list, in which each step to a sibling costs the length of the list. */
const MAX_SIBLING_STEPS = 200;

/** The siblings on one side of a node, for as long as they are comments or of this type. Nearest first. */
function runBeside(node: Node, side: "previousNamedSibling" | "nextNamedSibling", type: string): Node[] {
  const run: Node[] = [];
  for (let next = node[side]; next?.type === type || next?.isExtra; next = next[side])
    if (run.push(next) >= MAX_SIBLING_STEPS) break;
  return run;
}

/** The siblings of a type that stand just before a node, as a Rust item's attributes do. In order. */
export const leadingOf = (node: Node, type: string): Node[] =>
  runBeside(node, "previousNamedSibling", type)
    .filter((each) => !each.isExtra)
    .reverse();

/** The first sibling after a node that is neither a comment nor of this type. */
export const nextPast = (node: Node, type: string): Node | null =>
  (runBeside(node, "nextNamedSibling", type).at(-1) ?? node).nextNamedSibling;
