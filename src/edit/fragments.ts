import { changesBetween } from "./align.js";
import { widthOf } from "./indent.js";

// Code under a file's name may be all of the file or the part that changes. Taking a part for the whole destroys the
// rest, and not every file has symbols to tell by. So this goes by what the lines leave out.

/** The share of the old lines that a rewrite may drop: from the two ends, where an excerpt is cut, and in all. */
const MOST_DROPPED = { atEnds: 0.1, inAll: 0.3 };

/** A line that `now` leaves out, if it looks like only a part of `old`. */
export function leftOutOf(oldLines: readonly string[], nowLines: readonly string[]): string | undefined {
  const withWords = (lines: readonly string[]) => lines.filter((line) => /[\p{L}\p{N}]/u.test(line));
  const keyOf = (line: string) => line.trim().replace(/,$/, "");
  const [indented, now] = [withWords(oldLines), withWords(nowLines).map(keyOf)];
  const old = indented.map(keyOf);
  const written = new Set(now);

  let [atEnds, inAll] = [0, 0];
  for (const { oldStart, oldEnd, start, end } of changesBetween(old, now)) {
    // Lines that were moved or reworded are not dropped.
    const gone = old.slice(oldStart, oldEnd).filter((line) => !written.has(line)).length;
    const dropped = Math.max(0, gone - (end - start));
    inAll += dropped;
    if (oldStart === 0 || oldEnd === old.length) atEnds += dropped;
  }
  const sharesLine = old.some((line) => written.has(line));
  const inBlocks = sharesLine ? linesInDroppedBlocks(indented, (line) => written.has(keyOf(line))) : 0;
  const isOver = (count: number, share: number) =>
    count >= Math.max(Math.min(2, old.length / 2), old.length * share, 1);
  // An excerpt is sent to change something. With no new line in it, the removal is the change.
  const known = new Set(old);
  if (now.every((line) => known.has(line))) atEnds = 0;
  const isPart = isOver(atEnds, MOST_DROPPED.atEnds) || isOver(Math.max(inAll, inBlocks), MOST_DROPPED.inAll);
  return isPart ? old.findLast((line) => !written.has(line)) : undefined;
}

/** A block is a line and those indented under it, or a `[section]`. New lines elsewhere do not make up for its loss. */
function linesInDroppedBlocks(lines: readonly string[], isKept: (line: string) => boolean): number {
  const isSection = (line = "") => /^\[.*\]\s*$/.test(line);
  let count = 0;
  for (let at = 0; at < lines.length; at++) {
    const head = lines[at] ?? "";
    if (isKept(head)) continue;
    const isInside = (line = "") => (isSection(head) ? !isSection(line) : widthOf(line) > widthOf(head));
    let end = at + 1;
    while (end < lines.length && isInside(lines[end])) end++;
    const body = lines.slice(at + 1, end);
    if (body.filter(isKept).length * 2 < body.length) count += end - at;
    at = end - 1;
  }
  return count;
}
