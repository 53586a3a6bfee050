import type { Trace } from "../verify/report.js";

/** How many of the traced tests ran a line. */
export interface Runs {
  failed: number;
  passed: number;
}

/** Each line that a failing test ran, by path. */
export function lineRuns(traces: readonly Trace[]): Map<string, Map<number, Runs>> {
  const runs = new Map<string, Map<number, Runs>>();
  for (const { failed, lines } of traces.toSorted((a, b) => +b.failed - +a.failed)) {
    for (const [path, numbers] of lines) {
      const inFile = runs.get(path) ?? new Map<number, Runs>();
      if (failed) runs.set(path, inFile);
      for (const line of numbers) {
        const counts = inFile.get(line) ?? { failed: 0, passed: 0 };
        counts[failed ? "failed" : "passed"]++;
        if (failed) inFile.set(line, counts);
      }
    }
  }
  return runs;
}

/** Ochiai's measure: 1 for a line that every failing test runs and no passing one does. */
export function ochiai({ failed, passed }: Runs, failing: number): number {
  return failed / Math.sqrt(failing * (failed + passed));
}

export function lineSuspicion(traces: readonly Trace[]): Map<string, Map<number, number>> {
  const failing = traces.filter(({ failed }) => failed).length;
  const scored = (lines: Map<number, Runs>) => new Map([...lines].map(([line, runs]) => [line, ochiai(runs, failing)]));
  return new Map([...lineRuns(traces)].map(([path, lines]) => [path, scored(lines)]));
}
