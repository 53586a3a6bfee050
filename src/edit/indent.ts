import { declarationStart, oncePerFile, scanLines } from "./scan.js";
import { isBlank } from "./source.js";

const TAB_WIDTH = 4;
const USUAL_STEP = "    ";

/** One level of indentation as the reply writes it, and as the file does. */
export interface Steps {
  from: string;
  to: string;
}

/** Where code is going: the lines that it replaces or stands beside, and the whole of their file. */
export interface Setting {
  path: string;
  near: readonly string[];
  file: readonly string[];
}

export function indentOf(line = ""): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

export function widthOf(line = ""): number {
  return indentOf(line).replaceAll("\t", " ".repeat(TAB_WIDTH)).length;
}

export function mostCommon<Value>(values: readonly Value[]): Value | undefined {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((one, other) => other[1] - one[1])[0]?.[0];
}

/** The shallowest indentation of any line of code. */
export function marginOf(path: string, lines: readonly string[]): string {
  const indents = scanLines(path, lines).flatMap(({ code, inString }, index) =>
    code && !inString ? [indentOf(lines[index])] : [],
  );
  return indents.reduce((least, indent) => (widthOf(indent) < widthOf(least) ? indent : least), indents[0] ?? "");
}

export function stepsFor(lines: readonly string[], { path, near, file }: Setting): Steps {
  const own = stepOf(path, lines);
  const to = stepOf(path, near) ?? stepOf(path, file) ?? own ?? USUAL_STEP;
  return { from: own ?? to, to };
}

/** Only the first line of a block counts: a continuation line may be aligned with anything. */
const stepOf = oncePerFile((path, lines): string | undefined => {
  const steps: string[] = [];
  let opener: string | undefined;
  for (const [index, { code, inString }] of scanLines(path, lines).entries()) {
    if (!code || inString) continue;
    const line = lines[index] ?? "";
    const added = opener === undefined ? 0 : widthOf(line) - widthOf(opener);
    if (added > 0) steps.push(line.startsWith("\t") ? "\t" : " ".repeat(added));
    opener = /[:{]$|\bdo$|^def [^(]*(\(.*\))?$/.test(code) ? line : undefined;
  }
  return mostCommon(steps);
});

/** Moves a line from one margin to another, and turns its further levels into the file's. */
export function moveLine(line: string, fromMargin: string, toMargin: string, steps: Steps): string {
  if (isBlank(line)) return fromMargin === toMargin ? line : "";
  const rest = line.slice(fromMargin.length);
  const otherStyle = steps.to === "\t" ? USUAL_STEP : "\t";
  if (steps.from === steps.to && line.startsWith(fromMargin) && !rest.startsWith(otherStyle)) return toMargin + rest;
  const text = line.slice(indentOf(line).length);
  const extra = widthOf(line) - widthOf(fromMargin);
  const levels = Math.floor(extra / widthOf(steps.from));
  if (extra < 0) return toMargin.slice(0, Math.max(0, toMargin.length + levels * steps.to.length)) + text;
  return toMargin + steps.to.repeat(levels) + " ".repeat(extra % widthOf(steps.from)) + text;
}

/** Moves a block from one margin to another. The inside of a string stays, unless the file shows that it had moved. */
export function moveBlock(lines: readonly string[], fromMargin: string, toMargin: string, setting: Setting): string[] {
  const steps = stepsFor(lines, setting);
  const scanned = scanLines(setting.path, lines);
  const known = new Set(setting.near);
  const shift = (line: string) => (isBlank(line) ? line : moveLine(line, fromMargin, toMargin, steps));
  const strings = lines.filter((line, index) => scanned[index]?.inString && !isBlank(line));
  const stringsMoved =
    strings.filter((line) => known.has(shift(line))).length > strings.filter((line) => known.has(line)).length;

  let inDocstring = false;
  return lines.map((line, index) => {
    const { code = "", inString = false, depth = 0 } = scanned[index] ?? {};
    if (!inString) {
      inDocstring = depth === 0 && /^[ru]?"$/i.test(code);
      return moveLine(line, fromMargin, toMargin, steps);
    }
    const [stays, moves] = [known.has(line), known.has(shift(line))];
    return (stays === moves ? inDocstring || (stringsMoved && !stays) : moves) ? shift(line) : line;
  });
}

/** Indents a definition like the one whose lines are `setting.near`. */
export function indentLike(lines: readonly string[], setting: Setting): string[] {
  const { path, near } = setting;
  const margin = indentOf(near[0]);
  const [first = "", ...rest] = lines;
  const padded = [margin + first, ...rest];
  const steps = stepsFor(padded, setting);
  const oldRest = declarationStart(path, lines) > 0 ? near : near.slice(declarationStart(path, near) + 1);
  // Models often strip the first line alone. The others are then already where the old ones were.
  const restStayed =
    margin !== "" &&
    oldRest.length > 0 &&
    indentOf(first) === "" &&
    !(first.endsWith(":") && marginOf(path, rest) === margin) &&
    marginOf(path, rest) === marginOf(path, oldRest) &&
    steps.from === steps.to;
  return restStayed ? padded : moveBlock(lines, indentOf(first), margin, setting);
}
