import { linkedLine, symbolLine } from "../../context/wording.js";
import type { Linked } from "../../graph/calls.js";
import type { CodeSymbol } from "../../graph/symbol.js";

// Another agent reads and edits by line number, so each symbol comes with its lines.

const linesOf = ({ startLine, endLine }: CodeSymbol) => `L${startLine}-${endLine}`;

export const signatureLine = (symbol: CodeSymbol) => `${linesOf(symbol)} ${symbolLine(symbol)}`;

export const edgeLine = (linked: Linked) => `${linesOf(linked)} ${linkedLine(linked)}`;

export const partLine = (part: CodeSymbol & { depth: number }) =>
  `${linesOf(part)} ${"  ".repeat(part.depth)}${part.signature || part.name}`;
