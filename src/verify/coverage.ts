import { posix } from "node:path";
import type { Graph } from "../graph/graph.js";
import type { CodeSymbol, Span } from "../graph/symbol.js";
import { isWord, type Token, tokensOf } from "../graph/tokens.js";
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
  const tokens = tokensOf(path, text);
  const words = tokens.filter((token) => isWord(token.text) && !/^(else|try|finally|default)$/.test(token.text));
  const lines = new Set(words.map(({ line }) => line));
  const firstTokens = new Map(tokens.map(({ line }, at) => [line, at] as const).reverse());
  const headerEnds = new Map<number, number>();
  return added.flatMap((line) => {
    const symbol = lines.has(line) ? graph.symbolAt(path, line) : undefined;
    if (symbol?.kind !== "function" && symbol?.kind !== "method") return [];
    const header = headerEnds.get(symbol.id) ?? headerEnd(tokens, firstTokens.get(symbol.startLine) ?? 0, symbol);
    headerEnds.set(symbol.id, header);
    return line > header ? { path, startLine: line, endLine: line } : [];
  });
}

/** The last line of a function's decorators, name and parameters, which run when its file is loaded. */
function headerEnd(tokens: readonly Token[], first: number, { name, startLine, endLine }: CodeSymbol): number {
  const shortName = name.split(".").at(-1);
  let [depth, hasName] = [0, false];
  for (let at = first; (tokens[at]?.line ?? Infinity) <= endLine; at++) {
    const { text, line } = tokens[at] as Token;
    if (text === "(") depth++;
    else if (text === ")") depth--;
    hasName ||= depth === 0 && text === shortName && !/^[@.]/.test(tokens[at - 1]?.text ?? "");
    if (hasName && depth === 0 && tokens[at + 1]?.line !== line) return line;
  }
  return startLine;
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
