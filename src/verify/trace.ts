import { dirname } from "node:path/posix";
import { listFiles } from "../workspace/listing.js";
import type { Tree } from "../workspace/tree.js";
import type { TestEvent } from "./events.js";
import { type LaunchOptions, launch } from "./launch.js";
import { ownFile } from "./locate.js";
import { fileOf, isBuildError, titlesOf } from "./names.js";
import { mayHold } from "./parts.js";
import type { Trace } from "./report.js";
import type { Request, Runner } from "./runner.js";
import type { Suite } from "./suite.js";

export interface TraceOptions extends LaunchOptions {
  failing: string[];
}

// One fault can fail thousands of tests, and a few of them locate it as well as all do.
const MOST_FAILING = 20;
const MOST_PASSING = 200;
/** Each costs an import, whether or not its tests are reached in time. */
const MOST_NEIGHBOURS = 3;
const FAILING_SECONDS = 16;
const PASSING_SECONDS = 3;

/** The lines run by the failing tests, and by a sample of the passing tests nearest them. Empty if they cannot be had. */
export async function traceTests(tree: Tree, suite: Suite, options: TraceOptions): Promise<Trace[]> {
  const failing = new Set(options.failing);
  // A sampled test that fails, or a failing test that now passes, is evidence for neither side.
  const traces = (await collect(tree, suite, options, MOST_PASSING)).filter(
    ({ test, failed }) => failed === failing.has(test),
  );
  return traces.some(({ failed }) => failed) ? traces : [];
}

/** The lines run by these tests, however they end. Empty if they cannot be had. */
export async function traceOnly(tree: Tree, suite: Suite, tests: string[], options: LaunchOptions): Promise<Trace[]> {
  return (await collect(tree, suite, { ...options, failing: tests }, 0)).filter(({ test }) => tests.includes(test));
}

/** The lines run by the first of these tests. Where the runner traces tests together, those of the rest come too. */
export function traceSample(tree: Tree, suite: Suite, tests: string[], options: LaunchOptions): Promise<Trace[]> {
  return collect(tree, suite, { ...options, failing: tests.slice(0, suite.known?.runner.trace ? 1 : undefined) }, 0);
}

/** The lines run by these tests, however they end, and by a sample of the passing tests nearest them. */
export function traceAround(tree: Tree, suite: Suite, tests: string[], options: LaunchOptions): Promise<Trace[]> {
  return collect(tree, suite, { ...options, failing: oneEach(suite, tests) }, MOST_PASSING);
}

/** Where each traced test costs a run, and the rest of its package is traced together, one stands for its package. */
function oneEach({ known }: Suite, tests: string[]): string[] {
  return known?.runner.name === "go test" ? [...new Map(tests.map((test) => [fileOf(test), test])).values()] : tests;
}

async function collect(tree: Tree, suite: Suite, options: TraceOptions, passingLimit: number): Promise<Trace[]> {
  if (suite.parts) {
    const traces: Trace[] = [];
    for (const part of suite.parts) {
      const failing = options.failing.filter((test) => mayHold(suite, part, test));
      traces.push(...(await collect(tree, part, { ...options, failing }, passingLimit)));
    }
    return traces;
  }
  const runner = suite.known?.runner;
  const failing = options.failing
    .filter((test) => titlesOf(test).length > 0 && !isBuildError(test))
    .slice(0, MOST_FAILING);
  if (!runner?.traces || failing.length === 0) return [];

  const own = [...new Set(failing.map(fileOf))];
  const request = {
    files: passingLimit > 0 ? [...own, ...neighbours(tree, runner, own)] : own,
    trace: {
      failing,
      failingSeconds: Math.min(FAILING_SECONDS, options.timeoutSeconds / 2),
      passingSeconds: Math.min(PASSING_SECONDS, options.timeoutSeconds / 4),
      passingLimit,
    },
  };
  const deadline = performance.now() + options.timeoutSeconds * 1000;
  const run = async (request: Request, seconds = Infinity) => {
    const timeoutSeconds = Math.min(seconds, (deadline - performance.now()) / 1000);
    const launched = timeoutSeconds > 0 && (await launch(tree, suite, request, { ...options, timeoutSeconds }));
    return launched || { events: [], output: "", seconds: 0 };
  };
  const events = runner.trace ? await runner.trace(request, run) : (await run(request)).events;
  return tracesIn(tree, events);
}

/** Other test files in the same folders, those with the most similar names first. */
function neighbours(tree: Tree, runner: Runner, files: string[]): string[] {
  const folders = new Set(files.map(dirname));
  const likeness = (path: string) =>
    Math.max(...files.map((file) => [...file].findIndex((char, at) => char !== path[at])));
  return listFiles(tree)
    .files.filter((path) => folders.has(dirname(path)) && runner.testFile.test(path) && !files.includes(path))
    .sort((a, b) => likeness(b) - likeness(a))
    .slice(0, MOST_NEIGHBOURS);
}

function tracesIn(tree: Tree, events: TestEvent[]): Trace[] {
  const paths = new Map<string, string | undefined>();
  // Jest tells a running test its name with spaces between the titles.
  const spaced = (test: string) => test.replaceAll(" > ", " ");
  const results = new Map(
    events.filter(({ kind }) => kind === "passed" || kind === "failed").map((event) => [spaced(event.test), event]),
  );
  return events.flatMap((event) => {
    if (event.kind !== "traced") return [];
    const result = results.get(spaced(event.test));
    const test = result?.test ?? event.test;
    const failed = event.failed ?? (result && result.kind === "failed");
    if (failed === undefined) return [];
    const lines = new Map<string, Set<number>>();
    for (const [file, numbers] of Object.entries(event.lines)) {
      if (!paths.has(file)) paths.set(file, ownFile(tree, tree.root, file));
      const path = paths.get(file);
      if (path !== undefined && numbers.length > 0) lines.set(path, new Set(numbers));
    }
    return lines.size > 0 ? [{ test, failed, lines }] : [];
  });
}
