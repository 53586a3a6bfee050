import type { Span } from "../graph/symbol.js";
import { redact } from "../secrets.js";
import { parseNotebook } from "../workspace/notebook.js";
import { pairLines } from "./align.js";
import { type Draft, inJson, storedText } from "./draft.js";
import { indentOf, moveLine, stepsFor, widthOf } from "./indent.js";
import { unmasked } from "./masks.js";
import { clip, Refusal } from "./proposal.js";
import { isBlank, type Splice, spliced, splicedAll, toSource, trimBlankLines, wordsOf } from "./source.js";
import type { Hunk } from "./unified-diff.js";

export const LINE_NUMBER = /^\s*\d+(?:\s*[|:│→] ?|\t| |$)/;
const NEAREST_LINES = 8;

/** From strict to loose. The first that finds anything decides, and none lets a word differ. */
const MATCHERS = [matchExactly, matchIgnoringSpace, matchWithoutLineNumbers, matchWithinLines];

/** Every place where the hunk's search text is, as the splice that would replace it there. */
export function findMatches({ path, source, original }: Draft, written: Hunk): Splice[] {
  if (written.search.every(isBlank)) return [];
  const real = (lines: string[]) => (lines.length === 0 ? [] : unmasked(lines.join("\n"), [original.text]).split("\n"));
  const hunk = { search: real(written.search), replace: real(written.replace) };
  for (const matcher of MATCHERS) {
    const matches = matcher(source.lines, hunk, path);
    if (matches.length > 0) return matches;
  }
  return [];
}

/** Replaces the one place that matches. Among several, the hunk's own position or the target may pick one. */
export function replaceOnce(draft: Draft, hunk: Hunk, target: Span | undefined): void {
  if (draft.json && quotesJson(draft, hunk)) {
    inJson(draft, draft.json, (json) => replaceOnce(json, hunk, undefined));
    return;
  }
  const { source, original } = draft;
  const matches = requireMatches(draft, hunk);
  const growth = source.lines.length - original.source.lines.length;
  const stated = matches.filter(({ start }) => start + 1 - growth === hunk.line);
  const inTarget = matches.filter(
    ({ start, count }) => target && start + 1 >= target.startLine && start + count <= target.endLine + growth,
  );
  const choices = [matches, stated, inOrder(draft, hunk, matches), inTarget];
  const [match] = choices.find((candidates) => candidates.length === 1) ?? [];
  if (!match) {
    throw ambiguousRefusal(
      draft,
      matches.map(({ start }) => start),
    );
  }
  const reachesEnd = match.start + match.count === source.lines.length;
  const finalNewline = (reachesEnd ? hunk.finalNewline : undefined) ?? source.finalNewline;
  draft.source = { ...spliced(source, match), finalNewline };
  draft.deleted = false;
  draft.cursor = match.start + match.lines.length;
}

/** A diff of a notebook quotes whole lines of its JSON, which no line of a cell's code is. */
function quotesJson(draft: Draft, hunk: Hunk): boolean {
  if (hunk.search.every(isBlank)) return parseNotebook(hunk.replace.join("\n")) !== undefined;
  const stored = toSource(storedText(draft)).lines;
  const isThere = matchExactly(stored, hunk).length > 0 || matchIgnoringSpace(stored, hunk, draft.path).length > 0;
  return isThere && (hunk.search.some((line) => line.includes('"')) || findMatches(draft, hunk).length === 0);
}

export function replaceEvery(draft: Draft, hunk: Hunk): void {
  let end = 0;
  const apart = requireMatches(draft, hunk).filter(({ start, count }) => {
    if (start < end) return false;
    end = start + count;
    return true;
  });
  draft.source = splicedAll(draft.source, apart);
}

export function ambiguousRefusal({ path, source }: Draft, starts: readonly number[]): Refusal {
  const lines = shown(source.lines);
  const places = [...new Set(starts)].slice(0, 5).map((start) => numbered(lines, start));
  const problem = `The search text is in ${path} ${starts.length} times. Add lines around it until it is unique.`;
  return new Refusal("ambiguous", [problem, ...places].join("\n"));
}

function requireMatches(draft: Draft, hunk: Hunk): Splice[] {
  const { path } = draft;
  if (hunk.order && hunk.search.length === 0) return [addition(draft, hunk)];
  const matches = hunk.search.every(isBlank) ? [fillEmpty(draft, hunk)] : findMatches(draft, hunk);
  if (matches.length > 0) return matches;
  throw new Refusal(
    "no-match",
    `The search text is not in ${path}.${nearestLines(draft.original.source.lines, hunk.search)}`,
  );
}

/** The matches that are where a hunk of `apply_patch` says. */
function inOrder(draft: Draft, { order }: Hunk, matches: readonly Splice[]): Splice[] {
  if (!order) return [];
  if (order.atEnd) return matches.filter(({ start, count }) => draft.source.lines.slice(start + count).every(isBlank));
  if (order.below.length === 0) return matches.filter(({ start }) => start >= draft.cursor);
  const anchor = anchorOf(draft, order.below);
  return anchor === undefined ? [] : matches.filter(({ start }) => start >= anchor).slice(0, 1);
}

/** The index of the last of these lines, each found below the one before. A model may give only a line's start. */
function anchorOf({ source, cursor }: Draft, below: readonly string[]): number | undefined {
  const lines = source.lines.map(squeeze);
  const find = (wanted: string, from: number) => {
    const exact = lines.indexOf(wanted, from);
    const isStart = (line: string) => line.startsWith(wanted) && !/^\w\w/.test(line.slice(wanted.length - 1));
    return exact >= 0 ? exact : lines.findIndex((line, at) => at >= from && isStart(line));
  };
  const ends = [cursor, 0].map((from) => below.reduce((at, line) => (at < 0 ? at : find(squeeze(line), at)), from));
  return ends.find((at) => at >= 0);
}

/** A hunk of `apply_patch` that quotes nothing goes under the line that it names, or else at the end. */
function addition(draft: Draft, { replace, order }: Hunk): Splice {
  const { path, source } = draft;
  if (!order?.below.length || order.atEnd) return { start: source.lines.length, count: 0, lines: replace };
  const anchor = anchorOf(draft, order.below);
  if (anchor !== undefined) return { start: anchor + 1, count: 0, lines: replace };
  throw new Refusal("no-match", `The line after @@ is not in ${path}.${nearestLines(source.lines, order.below)}`);
}

function fillEmpty({ path, source }: Draft, { replace }: Hunk): Splice {
  if (source.lines.every(isBlank)) return { start: 0, count: source.lines.length, lines: replace };
  throw new Refusal("no-match", `The search text is empty, and ${path} is not. Quote the lines next to the new ones.`);
}

function startsOf(lines: readonly string[], wanted: readonly string[]): number[] {
  const starts: number[] = [];
  for (let start = lines.indexOf(wanted[0] ?? ""); start >= 0; start = lines.indexOf(wanted[0] ?? "", start + 1)) {
    if (wanted.every((line, offset) => lines[start + offset] === line)) starts.push(start);
  }
  return starts;
}

function matchExactly(file: readonly string[], { search, replace }: Hunk): Splice[] {
  return startsOf(file, search).map((start) => ({ start, count: search.length, lines: replace }));
}

function squeeze(line: string): string {
  return line.trim().replace(/\s+/g, " ");
}

/** Indentation, runs of spaces and blank lines may differ. */
function matchIgnoringSpace(file: readonly string[], hunk: Hunk, path: string): Splice[] {
  const search = hunk.search.filter((line) => !isBlank(line));
  const filled = [...file.keys()].filter((index) => !isBlank(file[index] ?? ""));
  const squeezed = filled.map((index) => squeeze(file[index] ?? ""));
  if (search.length === 0) return [];
  return startsOf(squeezed, search.map(squeeze)).map((first) => {
    const start = filled[first] ?? 0;
    const found = file.slice(start, (filled[first + search.length - 1] ?? 0) + 1);
    return { start, count: found.length, lines: indentReplacement(hunk, found, file, path) };
  });
}

/** Lines that the hunk keeps come from the file. A new line is indented by analogy with the nearest one that matched. */
function indentReplacement(hunk: Hunk, found: readonly string[], file: readonly string[], path: string): string[] {
  const search = hunk.search.filter((line) => !isBlank(line));
  const real = found.filter((line) => !isBlank(line));
  const replace = hunk.replace.slice(
    isBlank(hunk.search[0] ?? "")
      ? Math.max(
          0,
          hunk.replace.findIndex((line) => !isBlank(line)),
        )
      : 0,
    isBlank(hunk.search.at(-1) ?? "") ? hunk.replace.findLastIndex((line) => !isBlank(line)) + 1 : undefined,
  );
  const steps = stepsFor(replace, { path, near: found, file });
  // When only its first line lost its indentation, the hunk is already in the file's style.
  if (real.some((line) => widthOf(line) > 0 && search.includes(line))) steps.from = steps.to;

  let next = 0;
  return pairLines(search, replace).map((kept, index) => {
    const line = replace[index] ?? "";
    if (kept !== undefined) {
      next = kept + 1;
      return real[kept] ?? line;
    }
    const distance = (at: number) =>
      Math.abs(widthOf(search[at]) - widthOf(line)) * search.length + Math.abs(at - next);
    const nearest = [...search.keys()].reduce((best, at) => (distance(at) < distance(best) ? at : best));
    return moveLine(line, indentOf(search[nearest]), indentOf(real[nearest]), steps);
  });
}

function matchWithoutLineNumbers(file: readonly string[], hunk: Hunk, path: string): Splice[] {
  if (!hunk.search.every((line) => isBlank(line) || LINE_NUMBER.test(line))) return [];
  const strip = (lines: readonly string[]) => lines.map((line) => line.replace(LINE_NUMBER, ""));
  return matchIgnoringSpace(file, { search: strip(hunk.search), replace: strip(hunk.replace) }, path);
}

/** The search text starts or ends in the middle of a line, though not in the middle of a word. */
function matchWithinLines(file: readonly string[], { search, replace }: Hunk): Splice[] {
  const text = file.join("\n");
  const wanted = search.join("\n");
  const splitsWord = (at: number) => /^[\w$]{2}$/.test(text.slice(Math.max(0, at - 1), at + 1));
  const matches: Splice[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && matches.length < 100; at = text.indexOf(wanted, at + 1)) {
    if (splitsWord(at) || splitsWord(at + wanted.length)) continue;
    const before = text.slice(0, at).split("\n");
    const after = text.slice(at + wanted.length).split("\n", 1)[0];
    const lines = `${before.at(-1)}${replace.join("\n")}${after}`.split("\n");
    matches.push({ start: before.length - 1, count: search.length, lines });
  }
  return matches;
}

/** The stretch of the file that shares most words with the search text, for the model to quote next time. */
function nearestLines(lines: readonly string[], search: readonly string[]): string {
  const file = shown(lines);
  const wanted = trimBlankLines(search)
    .slice(0, NEAREST_LINES)
    .map((line) => wordsOf([line]));
  const words = file.map((line) => [...wordsOf([line])]);
  let best = { start: 0, score: 0 };
  for (const start of file.keys()) {
    const score = wanted.reduce((sum, line, offset) => {
      const real = words[start + offset] ?? [];
      return sum + real.filter((word) => line.has(word)).length / Math.max(1, line.size, real.length);
    }, 0);
    if (score > best.score) best = { start, score };
  }
  if (best.score === 0) return "";
  const indexes = [...file.keys()].slice(best.start, best.start + wanted.length);
  return ` The nearest lines are:\n${indexes.map((index) => numbered(file, index)).join("\n")}`;
}

function shown(lines: readonly string[]): string[] {
  return redact(lines.join("\n")).split("\n");
}

function numbered(lines: readonly string[], index: number): string {
  return `${index + 1}: ${clip(lines[index] ?? "")}`;
}
