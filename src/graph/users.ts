import type { Graph } from "./graph.js";
import { type CodeSymbol, type ParsedSymbol, type Span, symbolLabel } from "./symbol.js";
import { isTestPath } from "./test-paths.js";

/** The symbols that depend on one of a file's symbols by a resolved edge. */
export function usersOf(graph: Graph, path: string, name: string): CodeSymbol[] {
  const edges = graph.symbolsIn(path).flatMap((symbol) => (symbol.name === name ? graph.edgesTo(symbol.id) : []));
  const users = edges.flatMap(({ kind, source, guessed }) =>
    kind === "contains" || guessed ? [] : (graph.symbol(source) ?? []),
  );
  return [...new Map(users.map((user) => [symbolLabel(user), user])).values()];
}

/** Whether putting `lines` in place of one line leaves a function or class that no code outside the tests names any more. */
export function dropsLastUse(graph: Graph, { path, startLine }: Span, text: string, lines: readonly string[]): boolean {
  const user = graph.symbolAt(path, startLine);
  if (!user) return false;
  const old = text.split("\n").slice(user.startLine - 1, user.endLine);
  const words = new Set(
    old
      .toSpliced(startLine - user.startLine, 1, ...lines)
      .join("\n")
      .match(/[\p{L}\p{N}_$]+/gu),
  );
  const used = graph
    .edgesFrom(user.id)
    .flatMap(({ kind, target, guessed }) =>
      (kind === "calls" || kind === "instantiates") && !guessed ? (graph.symbol(target) ?? []) : [],
    );
  return used.some((symbol) => {
    const name = symbol.name.replace(/^.*\./, "");
    const isDropped = old[startLine - user.startLine]?.includes(name) && !words.has(name);
    return (
      isDropped && usersOf(graph, symbol.path, symbol.name).every((one) => one.id === user.id || isTestPath(one.path))
    );
  });
}

/**
 * The labels of the symbols that a change to one file leaves behind: they use a name that has gone, or call a function
 * whose signature no longer fits. Call it while the graph still describes the code before the change.
 */
export function outdatedUsers(graph: Graph, before: readonly ParsedSymbol[], after: readonly ParsedSymbol[]): string[] {
  const now = new Map<string, ParsedSymbol[]>();
  for (const symbol of after) now.set(symbol.name, [...(now.get(symbol.name) ?? []), symbol]);
  const broken = before.filter(({ name, kind, signature }) => {
    const heirs = now.get(name);
    const runs = kind === "function" || kind === "method";
    return heirs ? runs && !heirs.some((heir) => keepsCallsValid(signature, heir.signature)) : kind !== "section";
  });
  return [...new Set(broken.flatMap(({ path, name }) => usersOf(graph, path, name)).map(symbolLabel))];
}

const squeezed = (signature: string) => signature.replace(/\s|,(?=\s*\))/g, "");

/** Whether every call that fitted the old signature fits the new: it only adds optional parameters at the end. */
function keepsCallsValid(from: string, to: string): boolean {
  const [old, now] = [squeezed(from), squeezed(to)];
  if (old === now) return true;
  const close = old.lastIndexOf(")");
  const [head, tail] = [old.slice(0, close), old.slice(close)];
  if (close < 0 || !now.startsWith(head) || !now.endsWith(tail)) return false;
  const added = now.slice(head.length, -tail.length);
  if (!head.endsWith("(") && !added.startsWith(",")) return false;
  const parameters = added.replace(/\[[^\]]*\]|<[^>]*>|\([^)]*\)|\{[^}]*\}/g, "").split(",");
  return parameters.every((parameter) => parameter === "" || /^\*|\.\.\.|=(?!>)|^\w+\?/.test(parameter));
}
