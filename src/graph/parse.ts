import type { Node } from "web-tree-sitter";
import { extractFacts } from "./facts/extract.js";
import { linesOf, recoversWithin, withSyntaxTree } from "./facts/syntax.js";
import { entryFor } from "./languages/table.js";
import type { ParsedSymbol } from "./symbol.js";

/** Sound code with a stray error takes a few milliseconds for each thousand characters. */
const RECOVERY_MS = 400;

/** Undefined for a file with no grammar. `name` is the tag of a Markdown fence. */
export function languageOf(path: string): { name: string; lineComment: string } | undefined {
  const entry = entryFor(path);
  return entry && { name: entry.name, lineComment: entry.lineComment };
}

/** The module first, then the rest in source order, outer before inner. */
export async function parseSymbols(path: string, text: string): Promise<ParsedSymbol[]> {
  const { symbols } = await extractFacts(path, text);
  return symbols.map(({ lastName: _lastName, parent: _parent, ...symbol }) => symbol);
}

/** The lines on which the grammar gave up, in order. None for a file with no grammar. */
export async function syntaxErrors(path: string, text: string): Promise<{ line: number }[]> {
  const entry = entryFor(path);
  if (!entry) return [];
  const { misplaced } = await entry.load();
  const lines = await withSyntaxTree(entry, text, (root) =>
    (root.hasError ? errorsIn(root) : (misplaced?.(root, text) ?? [])).map((node) => node.startPosition.row + 1),
  );
  return [...new Set(lines)].sort((a, b) => a - b).map((line) => ({ line }));
}

/** Recovering from a long run of errors takes the parser quadratic time. This finds out at a bounded cost. */
export async function isTooBroken(path: string, text: string): Promise<boolean> {
  const entry = entryFor(path);
  try {
    return entry !== undefined && !(await recoversWithin(entry, text, RECOVERY_MS));
  } catch (error) {
    if (error instanceof RangeError) return true;
    throw error;
  }
}

/** The innermost nodes that hold an error. */
function errorsIn(root: Node): Node[] {
  const errors: Node[] = [];
  const pending = [root];
  for (const node of pending) {
    const broken = node.children.filter((child) => child.hasError && (child.childCount > 0 || !node.isError));
    if (broken.length === 0) errors.push(node);
    for (const child of broken) pending.push(child);
  }
  return errors;
}

/** The top-level import statements. */
export async function importSpans(path: string, text: string): Promise<{ startLine: number; endLine: number }[]> {
  const entry = entryFor(path);
  if (!entry) return [];
  const { isImport } = await entry.load();
  return withSyntaxTree(entry, text, (root) => root.namedChildren.filter(isImport).map((node) => linesOf(node)));
}
