import type { Span } from "../graph/symbol.js";
import { type Draft, staleRefusal } from "./draft.js";
import { indentOf, marginOf, mostCommon, moveBlock, widthOf } from "./indent.js";
import { groupBy, isBlank, linesOf, sameLines, spliced, trimBlankLines } from "./source.js";
import { isNewVersion, isRestated } from "./versions.js";

const MOST_ECHOED = 200;

export function checkSpan({ path, original }: Draft, { startLine, endLine }: Span): void {
  if (startLine < 1 || endLine < startLine - 1 || endLine > original.source.lines.length) throw staleRefusal(path);
}

/** Replaces lines of the file as it was read, so it has to come before the file's other edits. */
export function rewriteRegion(draft: Draft, region: Span, written: readonly string[]): void {
  checkSpan(draft, region);
  const { path, original } = draft;
  const file = original.source.lines;
  const all = linesOf(file, region);
  const near = trimBlankLines(all);
  const start =
    region.startLine -
    1 +
    Math.max(
      0,
      all.findIndex((line) => !isBlank(line)),
    );

  const own = withoutEcho(written, near, file.slice(0, start), file.slice(start + near.length));
  const [from, to] = margins(path, own, near);
  const lines = moveBlock(own, from, to, { path, near, file });
  if (!isNewVersion(draft, `lines ${region.startLine}-${region.endLine}`, near, lines)) return;
  draft.source = isRestated(near, lines)
    ? original.source
    : spliced(original.source, { start, count: near.length, lines });
}

/** Without the lines that only repeat what stands just before or after the region. */
function withoutEcho(lines: readonly string[], region: readonly string[], before: string[], after: string[]): string[] {
  const head = lines.slice(echoLength(lines, region, before));
  const tail = echoLength(head.toReversed(), region.toReversed(), after.toReversed());
  return trimBlankLines(head.slice(0, head.length - tail));
}

function echoLength(lines: readonly string[], region: readonly string[], before: readonly string[]): number {
  const texts = (some: readonly string[]) => some.map((line) => line.trim()).filter((line) => line !== "");
  const [context, own] = [texts(before), texts(region)];
  for (let length = Math.min(lines.length - 1, MOST_ECHOED); length > 0; length--) {
    const echo = texts(lines.slice(0, length));
    // A lone closing bracket may well be new, and so may a line that the region itself starts with.
    const isEcho = /\w/.test(echo.join("")) && sameLines(echo, context.slice(-echo.length));
    if (isEcho && !sameLines(echo, own.slice(0, echo.length))) return length;
  }
  return 0;
}

/** The shift that most of the unchanged lines agree on. With none unchanged, the two blocks' margins line up. */
function margins(path: string, lines: readonly string[], region: readonly string[]): [from: string, to: string] {
  const [from, to] = [marginOf(path, lines), marginOf(path, region)];
  if (from === to) return [from, to];
  const twins = groupBy(region, (old) => old.trim());
  const pairs = lines.flatMap((line) => {
    const [twin, other] = isBlank(line) ? [] : (twins.get(line.trim()) ?? []);
    return twin === undefined || other !== undefined ? [] : [{ line, twin, shift: widthOf(twin) - widthOf(line) }];
  });
  const shift = mostCommon(pairs.map((pair) => pair.shift));
  const [shallowest] = pairs
    .filter((pair) => pair.shift === shift)
    .sort((one, other) => widthOf(one.line) - widthOf(other.line));
  return shallowest ? [indentOf(shallowest.line), indentOf(shallowest.twin)] : [from, to];
}
