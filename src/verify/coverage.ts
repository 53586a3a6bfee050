import { posix } from "node:path";
import type { Graph } from "../graph/graph.js";
import type { Span } from "../graph/symbol.js";
import { isWord, tokensOf } from "../graph/tokens.js";
import { fileOf } from "./names.js";
import type { Trace } from "./report.js";

// Questions that traces answer.

/** Whether a test may be in a file. Go names a test by its package. */
export function isTestOf(test: string, path: string): boolean {
  const folder = posix.dirname(path);
  return fileOf(test) === path || (path.endsWith(".go") && (folder === "." || fileOf(test).endsWith(`/${folder}`)));
}

/** Those of these lines that a trace would show if they ran: statements in the bodies of functions. */
export function traceableLines(
  graph: Graph,
  { path, text, added }: { path: string; text: string; added: number[] },
): Span[] {
  const words = tokensOf(path, text).filter(
    (token) => isWord(token.text) && !/^(else|try|finally|default)$/.test(token.text),
  );
  const lines = new Set(words.map(({ line }) => line));
  return added.flatMap((line) => {
    const symbol = lines.has(line) ? graph.symbolAt(path, line) : undefined;
    const isInBody = (symbol?.kind === "function" || symbol?.kind === "method") && line > symbol.startLine;
    return isInBody ? { path, startLine: line, endLine: line } : [];
  });
}

/** Whether any of the traces ran this code. The first line of a longer declaration runs when its file is loaded. */
export function executes(traces: readonly Trace[], { path, startLine, endLine }: Span): boolean {
  const first = Math.min(startLine + 1, endLine);
  return traces.some(({ lines }) => [...(lines.get(path) ?? [])].some((line) => first <= line && line <= endLine));
}

/**
 * The other lines, as `path:line`, that the passing tests run no more, and that they newly run, once one line has been
 * replaced by `count` lines. All are numbered as they were.
 */
export function linesDisturbed(
  before: readonly Trace[],
  after: readonly Trace[],
  { path, startLine }: Span,
  count: number,
) {
  const placesOf = ({ lines }: Trace, shift: number) =>
    [...lines].flatMap(([file, numbers]) =>
      [...numbers].flatMap((line) => {
        if (file !== path || line < startLine) return `${file}:${line}`;
        return line > startLine + shift ? `${file}:${line - shift}` : [];
      }),
    );
  const [lost, gained] = [new Set<string>(), new Set<string>()];
  for (const old of before) {
    const now = old.failed ? undefined : after.find(({ test }) => test === old.test);
    if (!now) continue;
    const [was, is] = [new Set(placesOf(old, 0)), new Set(placesOf(now, count - 1))];
    for (const place of was) if (!is.has(place)) lost.add(place);
    for (const place of is) if (!was.has(place)) gained.add(place);
  }
  return { lost, gained };
}
