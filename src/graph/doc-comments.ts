import { entryFor } from "./languages/table.js";
import type { ParsedSymbol } from "./symbol.js";

/** A line of a block comment, or an attribute between a comment and what it describes. */
const BLOCK_OR_ATTRIBUTE = /^(\/?\*|#\[)/;

/**
 * The first line of the comment that stands right above a symbol, or else of the symbol. Most languages document a
 * function there, outside its own lines. Python does so inside them.
 */
export function documentedFrom({ path, startLine }: ParsedSymbol, lines: readonly string[]): number {
  const language = entryFor(path);
  if (!language || language.name === "python") return startLine;
  const isComment = (line = "") => line.startsWith(language.lineComment) || BLOCK_OR_ATTRIBUTE.test(line);
  let first = startLine;
  while (isComment(lines[first - 2]?.trimStart())) first--;
  return first;
}
