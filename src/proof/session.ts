import type { Graph } from "../graph/graph.js";
import { type FileChange, presentChanges } from "../memory/journal.js";
import type { Memory } from "../memory/memory.js";
import type { Settings } from "../settings/schema.js";
import type { TestReport } from "../verify/report.js";
import { findSuite, type Suite } from "../verify/suite.js";
import { openWorkbench, type TestingEvent } from "../verify/workbench.js";
import type { Baseline } from "./records.js";

export type ProofEvent = TestingEvent;

/** What the gate needs from its run. */
export interface GateContext {
  graph: Graph;
  memory: Memory;
  runId: string;
  settings: Settings;
  scope?: string;
  file?: string;
  signal?: AbortSignal;
  /** The user's words in this run, steering included. */
  task(): string;
  /** Brings the graph up to date. */
  refresh(): Promise<void>;
  logFile(kind: string): string;
  emit(event: ProofEvent): void;
  /** Awaited before any of the project's code runs. It throws if the user refuses. */
  permit(command: string | undefined): Promise<void>;
  /** The latest that was stored in the run's log. */
  baseline(): Baseline | undefined;
  store(baseline: Baseline): void;
}

export type Session = ReturnType<typeof openSession>;

/** A run's change, its tests, and how those did without the change. */
export function openSession(context: GateContext) {
  const { graph, memory, runId, settings, scope, file } = context;
  const { tree } = graph;
  const changes = (): FileChange[] => presentChanges(memory, runId);
  const bench = openWorkbench(tree, {
    ...context,
    timeoutSeconds: settings.testTimeout,
    withoutCoverage: settings.without.includes("coverage"),
    original: () => changes().map(({ path, before }) => ({ path, bytes: before })),
  });
  let found: Suite | undefined;
  // A run that starts in an empty folder writes the first tests itself, so none found is not remembered.
  const suite = () => (found ??= findSuite(tree, settings.test, [scope ?? file ?? []].flat()));

  /** The stored baseline, unless it is of another test command. */
  const stored = (): Baseline | undefined => {
    const record = context.baseline();
    return (record?.baseline?.command ?? suite()?.command) === suite()?.command ? record : undefined;
  };

  /** How the tests in these files, or all of them, did without the change. */
  const before = async (one: Suite, files?: string[]): Promise<TestReport> => {
    const whole = one === suite() ? stored()?.baseline : undefined;
    return whole ?? bench.before(one, files);
  };
  return { ...context, tree, bench, changes, suite, stored, before };
}
