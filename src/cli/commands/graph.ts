import { calleesOf, callersOf, type Linked } from "../../graph/calls.js";
import type { Graph } from "../../graph/graph.js";
import { type Impact, impactOf } from "../../graph/impact.js";
import { requireSymbol } from "../../graph/lookup.js";
import { outlineOf } from "../../graph/outline.js";
import { pathBetween } from "../../graph/path.js";
import { type CodeSymbol, symbolLabel } from "../../graph/symbol.js";
import { isTestFile, isTestPath } from "../../graph/test-paths.js";
import { fromHere } from "../../workspace/tree.js";
import type { Answer, Call } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { type Arrow, arrow, flowchart } from "../mermaid.js";
import { symbolJson, symbolLine } from "../symbols.js";
import { counted, out, plain } from "../terminal.js";

type GraphCall = Call<{ format: "text" | "mermaid" }>;

/** One result in each of its forms. */
interface View {
  json: object;
  lines: string[];
  symbols: CodeSymbol[];
  arrows: Arrow[];
}

/** Past these, a list or a chart of what a change reaches stops being readable. */
const MOST_AFFECTED_SHOWN = 60;
const MOST_TEST_FILES_SHOWN = 20;

export const callers = (call: GraphCall) =>
  withFreshGraph(call, (graph) => {
    const symbol = symbolIn(graph, call.args[0]);
    const found = callersOf(graph, symbol);
    const arrows = found.map((caller) => arrow(caller.id, symbol.id, caller));
    return present(call, neighbourView(symbol, found, arrows, "callers"));
  });

export const callees = (call: GraphCall) =>
  withFreshGraph(call, (graph) => {
    const symbol = symbolIn(graph, call.args[0]);
    const found = calleesOf(graph, symbol);
    const arrows = found.map((callee) => arrow(symbol.id, callee.id, callee));
    return present(call, neighbourView(symbol, found, arrows, "callees"));
  });

export const path = (call: GraphCall) =>
  withFreshGraph(call, (graph) => {
    const [from, to] = [symbolIn(graph, call.args[0]), symbolIn(graph, call.args[1])];
    const rest = pathBetween(graph, from, to);
    if (rest) return present(call, pathView(from, rest));
    const lines = [`No path is known from ${label(from)} to ${label(to)}.`];
    return present(call, { json: { results: [] }, lines, symbols: [from, to], arrows: [] });
  });

export const impact = (call: GraphCall) =>
  withFreshGraph(call, (graph) => {
    const symbol = symbolIn(graph, call.args[0]);
    return present(call, impactView(symbol, impactOf(graph, symbol)));
  });

export const outline = (call: GraphCall) =>
  withFreshGraph(call, (graph) => {
    const whole = symbolIn(graph, call.args[0]);
    const parts = outlineOf(graph, whole);
    const width = 2 * String(whole.endLine).length + 1;
    const lines = parts.map(({ startLine, endLine, depth, signature, name }) => {
      return `${out.dim(`${startLine}-${endLine}`.padStart(width))}  ${"  ".repeat(depth)}${plain(signature || name)}`;
    });
    return present(call, {
      json: { results: parts.map((part) => ({ ...symbolJson(part), signature: part.signature })) },
      lines: [symbolLine(whole), ...lines],
      symbols: [whole, ...parts],
      arrows: parts.map(({ parent, id }) => ({ from: parent, to: id })),
    });
  });

function present({ flags }: GraphCall, { json, lines, symbols, arrows }: View): Answer {
  if (flags.format === "text") return { json, text: lines.join("\n") };
  const mermaid = flowchart(symbols, arrows);
  return { json: { ...json, mermaid }, text: mermaid };
}

function neighbourView(symbol: CodeSymbol, found: Linked[], arrows: Arrow[], noun: string): View {
  const lines = found.length > 0 ? found.map(linkedLine) : [`No ${noun} of ${label(symbol)} are known.`];
  return { json: { results: found.map(linkedJson) }, lines, symbols: [symbol, ...found], arrows };
}

function pathView(from: CodeSymbol, rest: Linked[]): View {
  const symbols = [from, ...rest];

  const steps = rest.map((step, at) => {
    const before = symbols[at] ?? from;
    const words = wordsBetween(before, step);
    return {
      line: `  ${words}${step.guessed ? out.yellow(" (guessed)") : ""} ${symbolLine(step)}`,
      arrow: { from: before.id, to: step.id, label: words, dotted: step.guessed },
    };
  });
  return {
    json: { results: [symbolJson(from), ...rest.map(linkedJson)] },
    lines: [symbolLine(from), ...steps.map((step) => step.line)],
    symbols,
    arrows: steps.map((step) => step.arrow),
  };
}

function impactView(symbol: CodeSymbol, { affected, testFiles, truncated }: Impact): View {
  const code = affected.filter((each) => !isTestPath(each.path));
  const testLine = (file: string) => {
    const tests = affected.filter((each) => each.path === file);
    const names = tests.slice(0, 2).map(({ kind, name }) => (kind === "module" ? "(top level)" : name));
    const more = tests.length > names.length ? ` and ${tests.length - names.length} more` : "";
    return `  ${plain(file)}  ${out.dim(plain(names.join(", ")) + more)}${tests[0]?.guessed ? out.yellow("  guessed") : ""}`;
  };
  const atLeast = truncated ? "at least " : "";
  const charted = affected.slice(0, MOST_AFFECTED_SHOWN);
  return {
    json: {
      results: affected.map((each) => ({ ...linkedJson(each), distance: each.distance, test: isTestFile(each.path) })),
      testFiles,
      truncated,
    },
    lines: [
      `A change to ${label(symbol)} can reach ${atLeast}${counted(code.length, "symbol")} outside the tests.`,
      ...firstOf(code, MOST_AFFECTED_SHOWN, (each) => `  ${each.distance}  ${linkedLine(each)}`),
      testFiles.length > 0
        ? `It is covered by ${atLeast}${counted(testFiles.length, "test file")}.`
        : "No test is known to cover it.",
      ...firstOf(testFiles, MOST_TEST_FILES_SHOWN, testLine),
    ],
    symbols: [symbol, ...charted],
    arrows: charted.map((each) => arrow(each.id, each.through, each)),
  };
}

function firstOf<Item>(items: Item[], most: number, line: (item: Item) => string): string[] {
  const more = items.length > most ? [out.dim(`  and ${items.length - most} more, which --json lists`)] : [];
  return [...items.slice(0, most).map(line), ...more];
}

const label = (symbol: CodeSymbol) => plain(symbolLabel(symbol));

const linkedJson = (symbol: Linked) => ({ ...symbolJson(symbol), edge: symbol.edge, guessed: symbol.guessed });

function linkedLine(symbol: Linked): string {
  const edge = symbol.edge === "calls" ? "" : `  ${out.cyan(symbol.edge)}`;
  return `${symbolLine(symbol)}${edge}${symbol.guessed ? out.yellow("  guessed") : ""}`;
}

/** A path goes against an edge in two cases: down to an overrider, and up to the class or file that ends it. */
function wordsBetween(before: CodeSymbol, { edge, id }: Linked): string {
  if (edge === "overrides") return "overridden by";
  return edge === "contains" && id < before.id ? "is in" : edge;
}

const symbolIn = (graph: Graph, written = "") => requireSymbol(graph, fromHere(graph.tree, written));
