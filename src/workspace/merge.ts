import { diffIndices } from "node-diff3";

export interface Merged {
  bytes: Buffer;
  /** If not, the change has overwritten lines that the other side changed too. */
  isClean: boolean;
}

/** Lines `start` up to `end` give way to `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** Hunks of both sides that overlap or touch, in order. `shift` is how far the other side has moved the first line. */
interface Region {
  start: number;
  end: number;
  shift: number;
  hunks: (Hunk & { isOurs: boolean })[];
}

/** In Latin-1, which maps bytes one to one whatever the file's encoding. */
const BOM = "\xef\xbb\xbf";

/**
 * A three-way merge: makes the change from `base` to `ours` in `theirs`, unless it is there already. Unlike git's, it
 * sees no conflict in a change to the next line, or in lines that were only formatted.
 */
export function merge(base: Buffer, ours: Buffer, theirs: Buffer): Merged {
  if ([base, ours, theirs].some((bytes) => bytes.includes(0))) return { bytes: ours, isClean: false };
  const [old, now] = [linesOf(base), linesOf(theirs)];
  const lineEnd = lineEndOf(now) ?? "\n";
  const hasOtherEnds = lineEnd !== (lineEndOf(old) ?? lineEnd);
  const wanted = linesOf(ours);

  const parts: string[][] = [];
  let [isClean, copied] = [true, 0];
  for (const region of regionsOf(old, wanted, now)) {
    const { hunks, isConflict } = resolve(region, old, now);
    isClean &&= !isConflict;
    for (const { start, end, lines } of hunks) {
      parts.push(now.slice(copied, start), hasOtherEnds ? lines.map((line) => line.replace(/\r?\n$/, lineEnd)) : lines);
      copied = end;
    }
  }
  const lines = [...parts, now.slice(copied)].flat();
  const text = lines.map((line, at) => (line.endsWith("\n") || at === lines.length - 1 ? line : line + lineEnd));
  const bom = hasBom(hasBom(base) === hasBom(ours) ? theirs : ours) ? BOM : "";
  return { bytes: Buffer.from(bom + text.join(""), "latin1"), isClean };
}

function regionsOf(old: string[], wanted: string[], now: string[]): Region[] {
  const side = (isOurs: boolean, lines: string[], differences: ReturnType<typeof diffIndices<string>>) =>
    differences.map(({ buffer1: [start, length], buffer2: [from, count] }) => {
      return { isOurs, start, end: start + length, lines: lines.slice(from, from + count) };
    });
  const hunks = [
    ...side(true, wanted, diffIndices(old, wanted)),
    ...side(false, now, diffIndices(old.map(unformatted), now.map(unformatted))),
  ].sort((one, other) => one.start - other.start || one.end - other.end);

  const regions: Region[] = [];
  let shift = 0;
  for (const hunk of hunks) {
    const last = regions.at(-1);
    if (last && hunk.start <= last.end) {
      last.hunks.push(hunk);
      last.end = Math.max(last.end, hunk.end);
    } else {
      regions.push({ start: hunk.start, end: hunk.end, shift, hunks: [hunk] });
    }
    if (!hunk.isOurs) shift += growthOf(hunk);
  }
  return regions.filter((region) => region.hunks.some(({ isOurs }) => isOurs));
}

/** The hunks that make our side of a region in `now`. */
function resolve(region: Region, old: string[], now: string[]): { hunks: Hunk[]; isConflict: boolean } {
  const { start, end, shift, hunks } = region;
  const growth = hunks.reduce((sum, hunk) => sum + (hunk.isOurs ? 0 : growthOf(hunk)), 0);
  const whole = { start: start + shift, end: end + shift + growth, lines: ourSide(region, old) };
  const [base, theirs] = [old.slice(start, end), now.slice(whole.start, whole.end)];
  const isContested = hunks.some(({ isOurs }) => !isOurs);
  if (isContested ? isMadeIn(theirs, whole.lines, base) : theirs.join("") === whole.lines.join("")) {
    return { hunks: [], isConflict: false };
  }

  const conflict = { hunks: [whole], isConflict: true };
  if (hunks.some((hunk, at) => overlap(hunks[at - 1], hunk))) {
    const isOnlyWrapped = base.length !== theirs.length && unwrapped(base) === unwrapped(theirs);
    return { ...conflict, isConflict: !isOnlyWrapped || indentOf(base[0]) !== indentOf(theirs[0]) };
  }

  const placed: Hunk[] = [];
  let moved = shift;
  for (const [at, hunk] of hunks.entries()) {
    if (!hunk.isOurs) moved += growthOf(hunk);
    const beside = [hunks[at - 1], hunks[at + 1]];
    const isInserted = hunk.start === hunk.end && beside.some((other) => other && holds(other.lines, hunk.lines));
    if (!hunk.isOurs || isInserted) continue;
    const lines = indentedAnew(hunk, old, (line) => now[line + moved]);
    if (!lines) return conflict;
    placed.push({ start: hunk.start + moved, end: hunk.end + moved, lines });
  }
  return { hunks: placed, isConflict: false };
}

function ourSide({ start, end, hunks }: Region, old: string[]): string[] {
  const ours = hunks.filter(({ isOurs }) => isOurs);
  return [
    ...ours.flatMap((hunk, at) => [...old.slice(ours[at - 1]?.end ?? start, hunk.start), ...hunk.lines]),
    ...old.slice(ours.at(-1)?.end, end),
  ];
}

/** Whether the other side has made the same change, perhaps with lines of its own around it. */
function isMadeIn(theirs: string[], ours: string[], base: string[]): boolean {
  if (ours.length === 0) return theirs.length === 0;
  return holds(theirs, ours) && (theirs.length === ours.length || !holds(theirs, base));
}

/** Whether `part` is among `lines`, in one piece. */
function holds(lines: string[], part: string[]): boolean {
  const text = (some: string[]) => `\n${some.map(unformatted).join("\n")}\n`;
  return part.length > 0 && part.length <= lines.length && text(lines).includes(text(part));
}

/** Two insertions at one place count, since nothing says which comes first. */
function overlap(earlier: Hunk | undefined, later: Hunk): boolean {
  return earlier !== undefined && (later.start < earlier.end || earlier.start === later.end);
}

/** A hunk's lines, indented as the other side has indented those that they replace. Undefined if that is unclear. */
function indentedAnew(hunk: Hunk, old: string[], theirLine: (at: number) => string | undefined): string[] | undefined {
  const replaced = Array.from({ length: hunk.end - hunk.start }, (_, at) => hunk.start + at);
  const indents = new Map<string, string>();
  for (const at of [hunk.start - 1, hunk.end, ...replaced]) {
    const [line = "", theirs = ""] = [old[at], theirLine(at)];
    if (unformatted(line) && unformatted(line) === unformatted(theirs)) indents.set(indentOf(line), indentOf(theirs));
  }
  if ([...indents].every(([from, to]) => from === to)) return hunk.lines;
  if (hunk.lines.some((line) => unformatted(line) && !indents.has(indentOf(line)))) return undefined;
  return hunk.lines.map((line) =>
    unformatted(line) ? line.replace(INDENT, (indent) => `${indents.get(indent)}`) : line,
  );
}

/** A line without what formatters change: spaces outside strings, the kind of quotes, a last comma or semicolon. */
function unformatted(line: string): string {
  const bare = line.replace(/"([^"]*)"|'([^']*)'|[ \t\r\n]+/g, (_, double, single) => {
    return (double ?? single) === undefined ? "" : `"${double ?? single}"`;
  });
  return bare.replace(/[,;]$/, "");
}

/** To wrap a line, a formatter may add commas and brackets. */
const unwrapped = (lines: string[]) =>
  lines
    .map(unformatted)
    .join("")
    .replace(/[,;()]/g, "");

const INDENT = /^[ \t]*/;
const indentOf = (line = "") => INDENT.exec(line)?.[0] ?? "";
const growthOf = ({ start, end, lines }: Hunk) => lines.length - (end - start);
const hasBom = (bytes: Buffer) => bytes.toString("latin1", 0, BOM.length) === BOM;
const linesOf = (bytes: Buffer) =>
  bytes.toString("latin1", hasBom(bytes) ? BOM.length : 0).match(/[^\n]*\n|[^\n]+/g) ?? [];
const lineEndOf = ([first = ""]: string[]) => /\r?\n$/.exec(first)?.[0];
