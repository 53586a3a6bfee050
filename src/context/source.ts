import { parseSymbols } from "../graph/parse.js";
import type { ParsedSymbol, Span } from "../graph/symbol.js";
import type { Passage, Sight } from "../memory/log.js";
import { redact } from "../secrets.js";
import { readText } from "../workspace/files.js";
import { fingerprint } from "../workspace/fingerprint.js";
import { sourceText } from "../workspace/notebook.js";
import type { Tree } from "../workspace/tree.js";

/** A file as it is now, parsed without the index. */
export interface Source {
  path: string;
  hash: string;
  /** With secrets masked, before any can be cut in two. */
  lines: string[];
  /** The module first, then the rest in source order. */
  symbols: ParsedSymbol[];
  /** The file cut at the start of every symbol, or of the comment above it. Each line lies in one chunk, which has its symbol's name. */
  chunks: ParsedSymbol[];
}

/** Lines count from 1, both ends included. */
export type Range = readonly [from: number, to: number];

/** The most that the index parses. */
const MOST_PARSED_CHARACTERS = 2 ** 20;
const COMMENT = /^\s*(\/\/|#[ :]|\/?\*|-- )/;
const MOST_REMEMBERED = 64;
const parsed = new Map<string, Source>();

/** Undefined unless the file is text that may be read. */
export async function openSource(tree: Tree, path: string): Promise<Source | undefined> {
  const text = readText(tree, path);
  return text === undefined ? undefined : sourceOf(path, text);
}

export async function sourceOf(path: string, text: string): Promise<Source> {
  const hash = fingerprint(text);
  const source = parsed.get(path + hash) ?? (await parse(path, text, hash));
  parsed.delete(path + hash);
  parsed.set(path + hash, source);
  for (const key of [...parsed.keys()].slice(0, -MOST_REMEMBERED)) parsed.delete(key);
  return source;
}

async function parse(path: string, text: string, hash: string): Promise<Source> {
  const lines = redact(sourceText(path, text))
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const whole: ParsedSymbol = { path, name: path, kind: "module", signature: "", startLine: 1, endLine: lines.length };
  const parts = text.length <= MOST_PARSED_CHARACTERS ? (await parseSymbols(path, text)).slice(1) : [];
  const symbols = [whole, ...parts];
  return { path, hash, lines, symbols, chunks: chunksOf(symbols, lines) };
}

function chunksOf(symbols: ParsedSymbol[], lines: string[]): ParsedSymbol[] {
  const starts = symbols.map(({ startLine }, at) => {
    let start = startLine;
    while (start - 1 > (symbols[at - 1]?.startLine ?? start) && COMMENT.test(lines[start - 2] ?? "")) start--;
    return start;
  });
  return symbols
    .map((symbol, at) => ({ ...symbol, startLine: starts[at] ?? 1, endLine: (starts[at + 1] ?? lines.length + 1) - 1 }))
    .filter(({ startLine, endLine }) => startLine <= endLine);
}

/** The innermost symbol on a line, unless that is the file itself. */
export function symbolAt({ symbols }: Source, line: number): ParsedSymbol | undefined {
  return symbols.findLast(({ kind, startLine, endLine }) => kind !== "module" && startLine <= line && line <= endLine);
}

export function passagesOf(source: Source, ranges: readonly Range[], by: Passage["by"]): Passage[] {
  const chunks = source.chunks;
  return ranges.flatMap(([from, to]) =>
    chunks.flatMap(({ name: symbol, startLine, endLine }) => {
      const [line, last] = [Math.max(from, startLine), Math.min(to, endLine)];
      return line <= last
        ? { path: source.path, symbol, offset: line - startLine, count: last - line + 1, line, by }
        : [];
    }),
  );
}

/** What the log keeps of these lines having been shown. */
export function sightOf(source: Source, ranges: readonly Range[], by: Passage["by"]): Required<Sight> {
  return { passages: passagesOf(source, ranges, by), hashes: { [source.path]: source.hash } };
}

export function joinSights(sights: readonly Sight[]): Required<Sight> {
  return {
    passages: sights.flatMap(({ passages = [] }) => passages),
    hashes: Object.assign({}, ...sights.map(({ hashes }) => hashes)),
  };
}

/** Where a passage is now; undefined if its symbol has gone. Of namesakes it takes the nearest. */
export function locate(source: Source, { symbol, offset, count, line }: Passage): Range | undefined {
  const distance = ({ startLine }: Span) => Math.abs(startLine + offset - line);
  const [home] = source.chunks.filter(({ name }) => name === symbol).sort((a, b) => distance(a) - distance(b));
  const from = home && home.startLine + offset;
  return from && from <= source.lines.length ? [from, Math.min(source.lines.length, from + count - 1)] : undefined;
}

/** In order, with those joined that overlap or have at most `gap` lines between them. */
export function merged(ranges: readonly Range[], gap = 0): Range[] {
  const joined: [number, number][] = [];
  for (const [from, to] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && from <= last[1] + gap + 1) last[1] = Math.max(last[1], to);
    else joined.push([from, to]);
  }
  return joined;
}

export const linesIn = ({ lines }: Source, [from, to]: Range) => lines.slice(from - 1, to);

/** Each run of lines under its numbers and, where it starts inside a symbol, that symbol's name. */
export function showRanges(source: Source, ranges: readonly Range[]): string {
  return [`## ${source.path}`, ...merged(ranges).map((range) => showRange(source, range))].join("\n");
}

export function showRange(source: Source, range: Range): string {
  const [from, to] = range;
  const around = source.symbols.findLast(({ startLine, endLine }) => startLine < from && from <= endLine);
  const inside = around && around.kind !== "module" && around.kind !== "section" ? ` in ${around.name}` : "";
  return [`@@ ${from}-${to}${inside}`, ...linesIn(source, range)].join("\n");
}
