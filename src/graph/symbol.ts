/** `class` covers structs, and `interface` traits. A `section` is part of a document or of any unparsed text file. */
export type SymbolKind =
  "module" | "class" | "interface" | "enum" | "type" | "function" | "method" | "constant" | "section";

/** Lines count from 1, both ends included. */
export interface Span {
  path: string;
  startLine: number;
  endLine: number;
}

/** A symbol as parsed from one file. Its lines include decorators and `export`. A module spans its whole file. */
export interface ParsedSymbol extends Span {
  /** Qualified within its file, as in `QuerySet.filter`. A module is named by its path. */
  name: string;
  kind: SymbolKind;
  /** The declaration on one line, without its body. */
  signature: string;
}

/** A symbol in the index. Its id holds only until its file next changes. */
export interface CodeSymbol extends ParsedSymbol {
  id: number;
}

export type EdgeKind =
  | "contains"
  | "imports"
  | "calls"
  | "instantiates"
  | "extends"
  | "implements"
  | "overrides"
  | "references"
  | "tests"
  | "http"
  /** A call that the parser could not see, and that a run or the user has recorded. */
  | "learned";

export interface Edge {
  source: number;
  target: number;
  kind: EdgeKind;
  /** Matched by name alone, not resolved by scope, import or type. */
  guessed: boolean;
}

/** An `http` edge with the route that it takes. A pair of symbols has one for each route between them. */
export interface HttpLink {
  source: number;
  target: number;
  guessed: boolean;
  /** In capitals, or `ANY` if neither side names one. */
  method: string;
  /** The handler's path with its prefixes, in its framework's spelling: `/api/users/:id`. */
  route: string;
}

/** The form that users and models write: `path::Qualified.name`. */
export function symbolLabel(symbol: Pick<ParsedSymbol, "path" | "name" | "kind">): string {
  return symbol.kind === "module" ? symbol.path : `${symbol.path}::${symbol.name}`;
}
