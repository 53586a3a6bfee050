import { pairLines } from "./align.js";

/** A text as lines. Each line keeps its own end, so a file that mixes them comes back byte for byte. */
export interface Source {
  readonly lines: readonly string[];
  readonly ends: readonly string[];
  readonly finalNewline: boolean;
}

/** Replaces `count` lines from index `start`. */
export interface Splice {
  start: number;
  count: number;
  lines: readonly string[];
}

export function toSource(text: string): Source {
  const lines = text.split(/\r?\n/);
  const ends: string[] = text.match(/\r?\n/g) ?? [];
  const finalNewline = lines.at(-1) === "";
  if (finalNewline) lines.pop();
  else ends.push(ends.at(-1) ?? "\n");
  return { lines, ends, finalNewline };
}

export function toText({ lines, ends, finalNewline }: Source): string {
  return lines.map((line, index) => (finalNewline || index < lines.length - 1 ? line + ends[index] : line)).join("");
}

/** All splices count lines as `source` does, and none overlaps another. Insertions at one place keep their order. */
export function spliced(source: Source, ...splices: Splice[]): Source {
  return splicedAll(source, splices);
}

export function splicedAll(source: Source, splices: readonly Splice[]): Source {
  const lines: (readonly string[])[] = [];
  const ends: (readonly string[])[] = [];
  let next = 0;
  for (const splice of splices.toSorted((one, other) => one.start - other.start || one.count - other.count)) {
    lines.push(source.lines.slice(next, splice.start), splice.lines);
    ends.push(source.ends.slice(next, splice.start), endsFor(source, splice));
    next = splice.start + splice.count;
  }
  return {
    ...source,
    lines: joined([...lines, source.lines.slice(next)]),
    ends: joined([...ends, source.ends.slice(next)]),
  };
}

/** Many times quicker than `flat`. */
function joined(parts: readonly (readonly string[])[]): string[] {
  const all: string[] = [];
  for (const part of parts) for (const item of part) all.push(item);
  return all;
}

/** `text` with the line ends of `source`, if that has any. */
export function withText(source: Source, text: string): Source {
  const now = toSource(text);
  const old = source.lines;
  if (old.length <= (source.finalNewline ? 0 : 1)) return now;
  const most = Math.min(old.length, now.lines.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now.lines[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.lines.at(-1 - tail)) tail++;
  const lines = now.lines.slice(head, now.lines.length - tail);
  return {
    ...spliced(source, { start: head, count: old.length - tail - head, lines }),
    finalNewline: now.finalNewline,
  };
}

function endsFor(source: Source, { start, count, lines }: Splice): string[] {
  const usual = source.ends[start] ?? source.ends.at(-1) ?? "\n";
  if (source.ends.slice(start, start + count).every((end) => end === usual)) return lines.map(() => usual);
  // A changed line ends as the one whose place it takes.
  let at = -1;
  return pairLines(source.lines.slice(start, start + count), lines).map((old) => {
    at = old ?? Math.min(at + 1, count - 1);
    return source.ends[start + at] ?? usual;
  });
}

export function linesOf(lines: readonly string[], span: { startLine: number; endLine: number }): string[] {
  return lines.slice(span.startLine - 1, span.endLine);
}

export function isBlank(line: string): boolean {
  return line.trim() === "";
}

export function trimBlankLines(lines: readonly string[]): string[] {
  const hasText = (line: string) => !isBlank(line);
  return lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1);
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function sameLines(one: readonly string[], other: readonly string[]): boolean {
  return one.length === other.length && one.every((line, index) => line === other[index]);
}

export function wordsOf(lines: readonly string[]): Set<string> {
  return new Set(lines.join("\n").match(/[\p{L}\p{N}_$]+/gu));
}
