import { merged, type Range, type Source } from "../source.js";

/** So many lines in a row, blank ones aside, are no coincidence. */
const RUN = 3;
/** What `cat -n`, `nl`, `grep -n` and `diff` put before a line. */
const MARGIN = /^\s*\d+[\t:-]|^[+ ](?=\s|\w)/;

/** The lines of a file that some output shows, whatever command printed them. */
export function printedRanges(source: Source, output: readonly string[]): Range[] {
  const printed = new Set([
    ...runsOf(output.map((line) => line.trim())).keys(),
    ...runsOf(output.map((line) => line.replace(MARGIN, "").trim())).keys(),
  ]);
  const own = [...runsOf(source.lines.map((line) => line.trim()))];
  // A run that the file holds several times does not say which of them was printed.
  return merged(
    own.flatMap(([text, ranges]) => (printed.has(text) && ranges.length === 1 ? ranges : [])),
    RUN,
  );
}

function runsOf(lines: readonly string[]): Map<string, Range[]> {
  const filled = lines.flatMap((text, at) => (text === "" ? [] : { text, number: at + 1 }));
  const runs = new Map<string, Range[]>();
  for (let at = 0; at + RUN <= filled.length; at++) {
    const run = filled.slice(at, at + RUN);
    const key = run.map(({ text }) => text).join("\n");
    const ranges = runs.get(key) ?? [];
    ranges.push([run[0]?.number ?? 0, run.at(-1)?.number ?? 0]);
    runs.set(key, ranges);
  }
  return runs;
}
