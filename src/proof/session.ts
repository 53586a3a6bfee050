import type { LiveGraph } from "../graph/live.js";
import { presentChanges, revertChange } from "../memory/journal.js";
import type { Memory } from "../memory/memory.js";
import { journalled } from "../memory/side-effects.js";
import type { Settings } from "../settings/schema.js";
import { hasVerdict, namesOf } from "../verify/report.js";
import { findSuite, type Suite } from "../verify/suite.js";
import { openWorkbench, type WorkbenchOptions } from "../verify/workbench.js";
import { chooseGoal } from "./goal.js";
import type { Baseline } from "./records.js";

/** What the gate needs from its run. */
export interface GateContext
  extends Pick<WorkbenchOptions, "signal" | "logFile" | "emit" | "onDenial">,
    Pick<LiveGraph, "graph" | "refresh" | "isIndexed"> {
  memory: Memory;
  runId: string;
  settings: Settings;
  scope?: string;
  file?: string;
  /** The user's words in this run, steering included. */
  task(): string;
  /** Awaited before any of the project's code runs. It throws if the user refuses. */
  permit(command: string | undefined): Promise<void>;
  /** The latest that was stored in the run's log. */
  baseline(): Baseline | undefined;
  store(baseline: Baseline): void;
}

export type Session = ReturnType<typeof openSession>;

/** A run's change, its tests, and its goal. */
export function openSession(context: GateContext) {
  const { graph, memory, runId, settings, scope, file } = context;
  const changes = () => presentChanges(memory, runId);
  let found: Suite | undefined;
  // A run that starts in an empty folder writes the first tests itself, so finding none is not remembered.
  const suite = () => (found ??= findSuite(graph.tree, settings.test, [scope ?? file ?? []].flat()));
  const known = (one = suite()) => [context.baseline()?.baseline].find((report) => report?.command === one?.command);
  const goal = (names = context.baseline()?.goal) =>
    known()?.failures.filter(({ test }) => names?.includes(test)) ?? [];

  async function takeBaseline(one: Suite, mayBeCached = false) {
    const report = await bench.baseline(one, { mayBeCached });
    if (report.failures.length > 0) await context.refresh();
    const [baseline, chosen] = [
      hasVerdict(report) ? report : undefined,
      chooseGoal(graph, context.task(), report, true),
    ];
    context.store({ ...context.baseline(), baseline, goal: namesOf(chosen) });
    return report;
  }
  /** What tests and checks do to the tree is no part of the run's change, so it is taken back at once. */
  async function around<Result>(run: () => Promise<Result>): Promise<Result> {
    const { result, change, notices } = await journalled(memory, runId, run, { isTestRun: true });
    if (change) revertChange(memory, change.id);
    for (const text of notices) context.emit({ type: "notice", text });
    return result;
  }
  const bench = openWorkbench(graph.tree, {
    ...{ ...context, known, around, retake: (one): Promise<unknown> => takeBaseline(one) },
    timeoutSeconds: settings.testTimeout,
    withoutCoverage: settings.without.includes("coverage"),
    original: () => changes().map(({ path, before }) => ({ path, bytes: before })),
  });
  return { ...context, bench, changes, suite, known, goal, takeBaseline };
}
