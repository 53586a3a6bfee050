import type { Span, SymbolKind } from "../graph/symbol.js";
import type { FileChange } from "../memory/journal.js";
import { redact } from "../secrets.js";

/** A symbol, a whole file (kind `module`) or, with no name, a region of lines. */
export type Target = Span & {
  name?: string;
  kind?: SymbolKind;
  /** It is just the first of several overloads. The code says which is meant. */
  isLoose?: boolean;
};

export interface EditOptions {
  /** Where code goes that names no place of its own. */
  target?: Target | undefined;
  /** Each file's text when the model saw it, by path. */
  shown?: ReadonlyMap<string, string> | undefined;
  /** The symbols that the model has read, as `path::name`. They settle which of several namesakes it means. */
  opened?: readonly string[] | undefined;
  /** The server said that the reply did not end. */
  cutOff?: boolean | undefined;
  /** Refuse changes to existing tests, snapshots and runner settings. Otherwise they are pointed out. */
  protectTests?: boolean | undefined;
  /** The folder that edits must stay in. */
  scope?: string | undefined;
}

export type RefusalReason =
  | "no-edit"
  | "unchanged"
  | "cut-off"
  | "no-match"
  | "syntax"
  | "incomplete"
  | "stale"
  | "forbidden"
  | "ambiguous"
  | "too-large";

export interface Place {
  path: string;
  line: number;
  text: string;
}

/** A line that the parser could not read after the edit. Grammars have gaps, so the code may well be sound. */
export type Doubt = Place;

/** `error` is written for both the model and the user. */
export type Proposal =
  | {
      ok: true;
      changes: FileChange[];
      notes: string[];
      doubts: Doubt[];
      /** After a rename, the lines that still hold the old name. */
      leftovers?: Place[];
    }
  | { ok: false; reason: RefusalReason; error: string };

export function describeDoubt({ path, line, text }: Doubt): string {
  return `The parser doubts ${path} at line ${line}: ${text}`;
}

/** Ends a proposal from any depth. It never leaves this folder. */
export class Refusal extends Error {
  constructor(
    readonly reason: RefusalReason,
    message: string,
  ) {
    super(message);
  }
}

const QUOTED_LENGTH = 100;

/** A line of code, short enough for an error message. */
export function clip(code: string): string {
  const line = redact(code);
  return line.length > QUOTED_LENGTH ? `${line.slice(0, QUOTED_LENGTH)}…` : line;
}
