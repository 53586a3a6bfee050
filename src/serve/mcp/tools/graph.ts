import { z } from "zod";
import { viewLines, viewSymbol } from "../../../context/file-view.js";
import { openSource } from "../../../context/source.js";
import { KeyholeError } from "../../../errors.js";
import { calleesOf, callersOf, type Linked } from "../../../graph/calls.js";
import type { Graph } from "../../../graph/graph.js";
import { impactOf } from "../../../graph/impact.js";
import { outlineOf } from "../../../graph/outline.js";
import { pathBetween } from "../../../graph/path.js";
import { findPlace } from "../../../graph/places.js";
import { type CodeSymbol, symbolLabel } from "../../../graph/symbol.js";
import { isTestPath } from "../../../graph/test-paths.js";
import { edgeLine, partLine, signatureLine } from "../lines.js";
import { defineTool } from "../tool.js";

export const graph = defineTool({
  name: "graph",
  description:
    "Navigates code. open: source. outline: parts and signatures. callers, callees: includes HTTP calls. path: call chain from symbol to target. impact: what a change reaches, and its tests.",
  annotations: { readOnlyHint: true },
  input: {
    action: z.enum(["open", "outline", "callers", "callees", "path", "impact"]),
    symbol: z.string().trim().describe("A symbol, FILE, or FILE:FROM-TO"),
    target: z.string().trim().optional(),
  },
  defaultBudget: 1500,
  async answer({ graph, budget }, { action, symbol: written, target }) {
    // Unlike a run, a client is shown nothing outside the tree, not even an installed dependency.
    const reader = { graph, dependency: async () => undefined };
    const [, name = written, from, to] = /^(.+):(\d+)-(\d+)$/.exec(written) ?? [];
    const { symbol } = await findPlace(reader, name);
    switch (action) {
      case "open":
        return open(graph, symbol, budget, from && to ? [Number(from), Number(to)] : undefined);
      case "outline":
        return [signatureLine(symbol), ...outlineOf(graph, symbol).map(partLine)].join("\n");
      case "callers":
        return listed(callersOf(graph, symbol), `No callers of ${symbolLabel(symbol)} are known.`);
      case "callees":
        return listed(calleesOf(graph, symbol), `No callees of ${symbolLabel(symbol)} are known.`);
      case "path":
        if (!target) throw new KeyholeError("input", "path needs target: the symbol at which the chain ends.");
        return path(graph, symbol, (await findPlace(reader, target)).symbol);
      case "impact":
        return impact(graph, symbol);
    }
  },
});

const listed = (found: Linked[], ifNone: string) => found.map(edgeLine).join("\n") || ifNone;

async function open({ tree }: Graph, symbol: CodeSymbol, budget: number, lines?: [number, number]): Promise<string> {
  const source = await openSource(tree, symbol.path);
  const [from, to] = [Math.max(1, lines?.[0] ?? 1), Math.min(lines?.[1] ?? Infinity, source?.lines.length ?? 0)];
  if (!source || from > to)
    throw new KeyholeError(
      "input",
      `There are no such lines: ${symbol.path} has lines 1-${source?.lines.length ?? 0}.`,
    );
  return (lines ? viewLines(source, [from, to], { budget }) : viewSymbol(source, symbol, { budget })).text;
}

function path(graph: Graph, from: CodeSymbol, to: CodeSymbol): string {
  const rest = pathBetween(graph, from, to);
  if (!rest) return `No path is known from ${symbolLabel(from)} to ${symbolLabel(to)}.`;
  return [signatureLine(from), ...rest.map(edgeLine)].join("\n-> ");
}

/** A budget cuts the end off, so only this many test files come before the code. */
const NEAREST_TEST_FILES = 10;

function impact(graph: Graph, symbol: CodeSymbol): string {
  const { affected, testFiles, truncated } = impactOf(graph, symbol);
  const code = affected.filter((each) => !isTestPath(each.path));
  const [nearest, further] = [testFiles.slice(0, NEAREST_TEST_FILES), testFiles.slice(NEAREST_TEST_FILES)];
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [title, ...lines] : []);
  return [
    `${symbolLabel(symbol)} reaches ${truncated ? "at least " : ""}${code.length} symbol(s) and ${testFiles.length} test file(s).`,
    ...section("Tests:", nearest),
    ...section("Code, nearest first:", code.map(edgeLine)),
    ...section("More tests:", further),
  ].join("\n");
}
