import type { ParsedSymbol } from "../graph/symbol.js";
import { groupBy, isBlank } from "./source.js";

/** The indexes of a merge conflict's marker lines. Without a base section, `base` is the divider. */
export interface Conflict {
  start: number;
  base: number;
  divider: number;
  end: number;
}

export const CONFLICT_MARKER = /^(<{7}|>{7})( |$)/;

export function conflictsIn(lines: readonly string[]): Conflict[] {
  const conflicts: Conflict[] = [];
  let open: Partial<Conflict> = {};
  for (const [at, line] of lines.entries()) {
    const marker = /^(<{7}|\|{7}|>{7})(?: |$)|^={7}\s*$/.exec(line)?.[0][0];
    if (marker === "<") open = { start: at };
    else if (marker === "|") open.base ??= at;
    else if (marker === "=") open.divider ??= at;
    else if (marker === ">") {
      const { start, divider, base = divider } = open;
      if (start !== undefined && divider !== undefined)
        conflicts.push({ start, base: base ?? divider, divider, end: at });
      open = {};
    }
  }
  return conflicts;
}

/** Our side of each conflict, then theirs, with all else of it blank. */
export function sidesOf(lines: readonly string[], conflicts = conflictsIn(lines)): [ours: string[], theirs: string[]] {
  const [ours, theirs] = [[...lines], [...lines]];
  for (const { start, base, divider, end } of conflicts) {
    ours.fill("", start, start + 1).fill("", base, end + 1);
    theirs.fill("", start, divider + 1).fill("", end, end + 1);
  }
  return [ours, theirs];
}

/** Markers derail a parser, so each side is parsed alone. A symbol takes in a conflict that holds nothing but it. */
export async function acrossConflicts(
  lines: readonly string[],
  parse: (lines: readonly string[]) => Promise<ParsedSymbol[]>,
): Promise<ParsedSymbol[]> {
  const conflicts = conflictsIn(lines);
  if (conflicts.length === 0) return parse(lines);
  const sides = sidesOf(lines, conflicts);
  const [ours, theirs] = [await parse(sides[0]), await parse(sides[1])];
  const unpaired = groupBy(theirs, ({ name }) => name);

  const merged = ours.map((our) => {
    const their = unpaired.get(our.name)?.shift();
    if (!their) return our;
    let [startLine, endLine] = [Math.min(our.startLine, their.startLine), Math.max(our.endLine, their.endLine)];
    for (const { start, end } of conflicts) {
      if (start >= endLine || end + 1 < startLine) continue;
      const holdsSide = (symbol: ParsedSymbol, side: number) =>
        sides[side]
          ?.slice(start, end)
          .every((line, at) => isBlank(line) || (start + at + 1 >= symbol.startLine && start + at < symbol.endLine));
      if ([our, their].every(holdsSide))
        [startLine, endLine] = [Math.min(startLine, start + 1), Math.max(endLine, end + 1)];
    }
    return { ...our, startLine, endLine };
  });
  return [...merged, ...[...unpaired.values()].flat()].sort((one, other) => one.startLine - other.startLine);
}

/** Whether these lines hold some markers of a conflict, but not all. */
export function splitsConflict(conflicts: readonly Conflict[], span: { startLine: number; endLine: number }): boolean {
  return conflicts.some(({ start, divider, end }) => {
    const held = [start, divider, end].filter((at) => at + 1 >= span.startLine && at < span.endLine).length;
    return held > 0 && held < 3;
  });
}
