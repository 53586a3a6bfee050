import type { Trace } from "../verify/report.js";

/**
 * Ochiai's measure for each line that a failing test ran, by path: 1 for a line that every failing test runs and no
 * passing one does.
 */
export function lineSuspicion(traces: readonly Trace[]): Map<string, Map<number, number>> {
  const failing = traces.filter(({ failed }) => failed);
  const suspicion = new Map<string, Map<number, number>>();
  for (const path of new Set(failing.flatMap(({ lines }) => [...lines.keys()]))) {
    const failedAt = countRuns(failing, path);
    const ranAt = countRuns(traces, path);
    const ochiai = (line: number, failed: number) => failed / Math.sqrt(failing.length * (ranAt.get(line) ?? failed));
    suspicion.set(path, new Map([...failedAt].map(([line, failed]) => [line, ochiai(line, failed)])));
  }
  return suspicion;
}

function countRuns(traces: readonly Trace[], path: string): Map<number, number> {
  const runs = new Map<number, number>();
  for (const { lines } of traces) {
    for (const line of lines.get(path) ?? []) runs.set(line, (runs.get(line) ?? 0) + 1);
  }
  return runs;
}
