import { importSpans, parseSymbols, syntaxErrors } from "../graph/parse.js";
import type { ParsedSymbol, SymbolKind } from "../graph/symbol.js";
import { acrossConflicts } from "./conflicts.js";
import { indentOf, marginOf, widthOf } from "./indent.js";
import { checkParsable } from "./limits.js";
import { commentLines, isPython, oncePerFile, type ScannedLine, scanLines } from "./scan.js";
import { linesOf } from "./source.js";

/** A symbol as a fence writes it. */
export interface Definition {
  /** Qualified as far as the fence shows. */
  name: string;
  kind: SymbolKind;
  signature: string;
  lines: string[];
  /** The comment just above it. */
  comment: string[];
  members: Definition[];
  /** It can only be the member of a class. */
  isMember: boolean;
}

/** What a fence of code holds. */
export interface Fence {
  lines: readonly string[];
  imports: string[][];
  definitions: Definition[];
  /** Lines of code that are in no definition and no import. */
  loose: string[];
  /** The first line that does not parse. */
  errorLine: number | undefined;
}

interface Reading {
  symbols: ParsedSymbol[];
  errors: number[];
}

const WRAPPER = "KeyholeWrapper";
const WRAPPER_HEADS = [`class ${WRAPPER} {`, `const ${WRAPPER} = {`];
const MOST_MEMBER_ERRORS = 200;
const BINDING = /^(?:[a-z]+ )*([\w$#]+)\s*(?::[^=]+)?=(?![=>])/;

export function lastName(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

export function parentName(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf(".")));
}

export function isCallable({ kind }: { kind: SymbolKind }): boolean {
  return kind === "function" || kind === "method";
}

/** One edit asks about the same lines several times, and a parse is most of what it costs. */
export const symbolsOf = oncePerFile(
  (path, lines): Promise<readonly ParsedSymbol[]> =>
    acrossConflicts(lines, async (side) => {
      return (await parseSymbols(path, `${side.join("\n")}\n`)).filter((symbol) => symbol.kind !== "module");
    }),
);

export function contains(outer: ParsedSymbol, inner: ParsedSymbol): boolean {
  const isWithin = outer.startLine <= inner.startLine && inner.endLine <= outer.endLine;
  return isWithin && (inner.name.startsWith(`${outer.name}.`) || outer.startLine < inner.startLine);
}

/** For symbols in source order, the one that each is directly inside. */
export function parentsOf(symbols: readonly ParsedSymbol[]): Map<ParsedSymbol, ParsedSymbol | undefined> {
  const parents = new Map<ParsedSymbol, ParsedSymbol | undefined>();
  let last: ParsedSymbol | undefined;
  for (const symbol of symbols) {
    while (last && !contains(last, symbol)) last = parents.get(last);
    parents.set(symbol, last);
    last = symbol;
  }
  return parents;
}

/** The symbols that are inside a function. */
export function localsOf(symbols: readonly ParsedSymbol[]): Set<ParsedSymbol> {
  const locals = new Set<ParsedSymbol>();
  for (const [symbol, parent] of parentsOf(symbols))
    if (parent && (isCallable(parent) || locals.has(parent))) locals.add(symbol);
  return locals;
}

/** Reads a fence as code in the language of `path`. */
export async function readFence(path: string, lines: readonly string[]): Promise<Fence> {
  await checkParsable(path, lines);
  const margin = marginOf(path, lines);
  const flush = lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));
  const code = flush.map((line) => withoutEllipsis(path, line));
  const imports = (await importSpans(path, opened(path, code))).filter(
    ({ startLine }) => indentOf(code[startLine - 1]) === "",
  );
  const plain = await read(path, without(code, imports));
  const { symbols, errors, members } = (await readAsMembers(path, without(code, imports), plain)) ?? {
    ...plain,
    members: [],
  };

  const scanned = scanLines(path, lines);
  const all = withBindings(path, without(flush, imports), symbols).map((symbol) => widen(lines, scanned, symbol));
  const comments = commentLines(path, lines);
  const inside = new Map<ParsedSymbol | undefined, Definition[]>([[undefined, []]]);
  const memberLines = new Set(members.map(({ startLine }) => startLine));
  for (const [symbol, parent] of parentsOf(all)) {
    const definition: Definition = {
      name: symbol.name,
      kind: symbol.kind,
      signature: symbol.signature,
      lines: linesOf(lines, symbol),
      comment: lines.slice(commentStart(comments, symbol.startLine - 1), symbol.startLine - 1),
      members: [],
      isMember: memberLines.has(symbol.startLine),
    };
    inside.get(parent)?.push(definition);
    if (!isCallable(symbol)) inside.set(symbol, definition.members);
  }
  const rest = without(code, [...imports, ...all]);
  return {
    lines,
    imports: imports.map((span) => linesOf(flush, span)),
    definitions: inside.get(undefined) ?? [],
    loose: scanLines(path, rest).flatMap(({ code }, index) => (code ? [rest[index]?.trim() ?? ""] : [])),
    errorLine: errors[0],
  };
}

/** Where the comment that ends just above `index` starts. */
export function commentStart(comments: readonly boolean[], index: number): number {
  let start = index;
  while (comments[start - 1]) start--;
  return start;
}

/** A neighbour shown as `f() { ... }` must not spoil the parse of the code beside it. */
function withoutEllipsis(path: string, line: string): string {
  return isPython(path) ? line : line.replace(/\{\s*(\.\.\.|…)\s*\}/, "{}").replace(/^\s*(\.\.\.|…)\s*$/, "");
}

function without(lines: readonly string[], spans: readonly { startLine: number; endLine: number }[]): string[] {
  return spans.reduce((rest, { startLine, endLine }) => rest.fill("", startLine - 1, endLine), [...lines]);
}

/** PHP is code only after its opening tag, and so is a component's script. */
function opened(path: string, lines: readonly string[]): string {
  const text = `${lines.join("\n")}\n`;
  if (/\.(vue|svelte|astro)$/.test(path) && !/^\s*<[a-zA-Z!]|^---/.test(text) && !text.includes("<script"))
    return `<script>${text}</script>`;
  return path.endsWith(".php") && !text.includes("<?php") ? `<?php ${text}` : text;
}

async function read(path: string, lines: readonly string[]): Promise<Reading> {
  const text = opened(path, lines);
  return {
    symbols: (await parseSymbols(path, text)).filter((symbol) => symbol.kind !== "module"),
    errors: (await syntaxErrors(path, text)).map((error) => error.line),
  };
}

/** In most languages with braces a method does not parse alone, so what did not is tried in a class or an object. */
async function readAsMembers(path: string, code: readonly string[], plain: Reading) {
  if (isPython(path) || (plain.errors.length === 0 && plain.symbols.length > 0)) return undefined;
  const isFlush = (symbol: ParsedSymbol) => indentOf(code[symbol.startLine - 1]) === "";
  const isSound = (symbol: ParsedSymbol) =>
    isFlush(symbol) &&
    !/^(public|private|protected|static)\b/.test(code[symbol.startLine - 1] ?? "") &&
    !plain.errors.some((line) => line >= symbol.startLine && line <= symbol.endLine);
  // Each further parse of much broken code is slow, and so many errors are not those of one method.
  if (plain.errors.length > MOST_MEMBER_ERRORS) return undefined;
  const sound = plain.symbols.filter(isSound);
  const readings = await Promise.all(WRAPPER_HEADS.map((head) => read(path, [head, ...without(code, sound), "}"])));
  const [wrapped] = readings
    .filter(({ symbols }) => symbols.some((symbol) => parentName(symbol.name) === WRAPPER))
    .sort((one, other) => one.errors.length - other.errors.length);
  if (!wrapped) return undefined;
  const members = wrapped.symbols
    .filter((symbol) => symbol.name.startsWith(`${WRAPPER}.`))
    .map((symbol) => ({
      ...symbol,
      name: symbol.name.slice(WRAPPER.length + 1),
      startLine: symbol.startLine - 1,
      endLine: Math.min(symbol.endLine - 1, code.length),
    }));
  const isBetter = wrapped.errors.length < plain.errors.length || !plain.symbols.some(isFlush);
  if (!isBetter) return undefined;
  const kept = new Set(sound);
  for (const [symbol, parent] of parentsOf(plain.symbols)) if (parent && kept.has(parent)) kept.add(symbol);
  return {
    symbols: [...plain.symbols.filter((symbol) => kept.has(symbol)), ...members],
    errors: wrapped.errors.map((line) => Math.max(1, line - 1)),
    members,
  };
}

/** A variable or field is no symbol to the parser, but new code may need it. */
function withBindings(path: string, lines: readonly string[], symbols: ParsedSymbol[]): ParsedSymbol[] {
  const owners: (ParsedSymbol | undefined)[] = lines.map(() => undefined);
  for (const symbol of symbols) owners.fill(symbol, symbol.startLine - 1, symbol.endLine);
  const parents = parentsOf(symbols);
  const bindings = scanLines(path, lines).flatMap(({ code, inString, depth }, index): ParsedSymbol[] => {
    const name = inString ? undefined : BINDING.exec(code)?.[1];
    const owner = owners[index];
    const around: ParsedSymbol[] = [];
    for (let outer = owner; outer; outer = parents.get(outer)) around.push(outer);
    const isFree = owner
      ? around.every((symbol) => symbol.kind === "class") && depth <= (isPython(path) ? 0 : around.length)
      : depth === 0 && indentOf(lines[index]) === "";
    if (!name || !isFree) return [];
    const span = { path, startLine: index + 1, endLine: index + 1 };
    return [{ ...span, name: owner ? `${owner.name}.${name}` : name, kind: "constant", signature: code }];
  });
  return [...symbols, ...bindings].sort((one, other) => one.startLine - other.startLine);
}

/** After a syntax error the parser may end a symbol early. Its tail must not be lost, but reach the syntax check. */
function widen(lines: readonly string[], scanned: readonly ScannedLine[], symbol: ParsedSymbol): ParsedSymbol {
  if (symbol.kind === "section") return symbol;
  const first = symbol.startLine - 1;
  let { endLine } = symbol;
  for (let at = endLine; at < lines.length; at++) {
    const { code, inString, depth = 0 } = scanned[at] ?? {};
    if (!code) continue;
    if (!inString && depth <= (scanned[first]?.depth ?? 0) && widthOf(lines[at]) <= widthOf(lines[first])) break;
    endLine = at + 1;
  }
  return { ...symbol, endLine };
}
