import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { isTestPath } from "../graph/test-paths.js";
import type { Failure } from "../verify/report.js";

/** Failures beyond these repeat what the first ones say. */
export const MOST_FAILURES = 10;

/** A failing test's own code: the test symbols in its frames, outermost first, then any that its name points at. */
export function testSymbols(graph: Graph, { test, frames }: Failure): CodeSymbol[] {
  const testFrames = frames.filter(({ path }) => isTestPath(path));
  const framed = testFrames.flatMap(({ path, line }) => graph.symbolAt(path, line) ?? []);
  const named = graph
    .symbolsNamed(shortTestName(test))
    .filter(({ path }) => test.includes(path) || testFrames.some((frame) => frame.path === path));
  return [...new Map([...framed, ...named].map((symbol) => [symbol.id, symbol])).values()];
}

/** A test's name without its file, class and parameters. */
export function shortTestName(test: string): string {
  const last =
    test
      .replace(/\[.*\]$/s, "")
      .split(/::| > /)
      .at(-1) ?? test;
  return /^[\w.]+$/.test(last) ? last.slice(last.lastIndexOf(".") + 1) : last;
}
