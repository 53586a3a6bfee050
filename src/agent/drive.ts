import { KeyholeError } from "../errors.js";
import { type Graph, openGraph } from "../graph/graph.js";
import { keptChanges, recoverChanges } from "../memory/journal.js";
import type { Memory } from "../memory/memory.js";
import { logEvent, runFile } from "../memory/run-log.js";
import { type RunRecord, setRunStatus } from "../memory/runs.js";
import type { Model } from "../model/model.js";
import type { SearchOptions } from "../search/search.js";
import type { Settings } from "../settings/schema.js";
import { compareReports } from "../verify/compare.js";
import type { Suite } from "../verify/suite.js";
import { attemptsFor } from "./attempts.js";
import { createMeter, metered } from "./cost.js";
import type { RunEvent, RunReport } from "./events.js";
import { commit, loadState, loop } from "./loop.js";
import type { Bounds, Run } from "./run-context.js";
import { openFailures, type RunState } from "./state.js";
import type { Result } from "./steps.js";
import { createTester } from "./tester.js";

export interface Equipment {
  settings: Settings;
  bounds: Bounds;
  search: SearchOptions;
  suite: Suite | undefined;
  model: Model;
}

export interface Host {
  onEvent?(event: RunEvent): void;
  /** Aborting ends the run as `interrupted`, with any untested edit taken back. */
  signal?: AbortSignal;
}

const PASSING_EVENTS = new Set<RunEvent["type"]>(["text", "progress", "waiting"]);

/** Takes a run from wherever it stands to its end or its interruption. `news` is what `resume` was told. */
export async function drive(
  memory: Memory,
  record: RunRecord,
  equipment: Equipment,
  host: Host,
  news: Result[],
): Promise<RunReport> {
  const started = performance.now();
  const stored = loadState(memory, record);
  const graph = openGraph(memory.tree);
  const run = equip(record.id, memory, graph, equipment, host, stored);
  const { model, tester } = run;
  setRunStatus(memory, run.id, "running");
  run.emit({
    type: "start",
    runId: run.id,
    task: record.task,
    model: model.id,
    window: model.window,
    test: tester?.command,
  });

  let ending: Pick<RunReport, "status" | "error">;
  try {
    const state = news.reduce((state, result) => commit(run, state, result), stored);
    await requireStillFailing(run, state);
    ending = { status: await loop(run, state) };
  } catch (error) {
    recoverChanges(memory);
    commit(run, loadState(memory, record), { move: "interrupt" });
    setRunStatus(memory, run.id, "interrupted");
    const lostModel = error instanceof KeyholeError && error.kind === "model";
    if (!lostModel && !host.signal?.aborted) throw error;
    ending = { status: "interrupted", error: lostModel ? error.message : undefined };
  } finally {
    graph.close();
  }

  setRunStatus(memory, run.id, ending.status);
  const report = reportOn(run, loadState(memory, record), ending, (performance.now() - started) / 1000);
  run.emit({ type: "end", report });
  return report;
}

function equip(id: string, memory: Memory, graph: Graph, equipment: Equipment, host: Host, state: RunState): Run {
  const { settings, bounds, search, suite, model } = equipment;
  const { tree } = memory;
  const { signal } = host;
  const meter = createMeter();
  let step = state.steps;
  const emit = (event: RunEvent) => {
    if (event.type === "move") step = event.step;
    if (!PASSING_EVENTS.has(event.type)) logEvent(tree, id, event);
    host.onEvent?.(event);
  };
  const tester =
    suite &&
    createTester(tree, suite, {
      signal,
      timeoutSeconds: settings.testTimeout,
      logFile: (kind) => runFile(tree, id, `step-${step}-${kind}.log`),
      onReport: ({ scope, status, seconds, passed, failures }) =>
        emit({ type: "tests", scope, status, seconds, passed: passed.length, failed: failures.length }),
    });
  const rules = { attempts: attemptsFor(model), callLimit: state.cost.modelCalls + settings.maxSteps };
  return {
    ...bounds,
    id,
    graph,
    memory,
    model: metered(model, meter),
    meter,
    tester,
    settings,
    search,
    rules,
    signal,
    emit,
  };
}

/** If the user fixed the bug while the run was paused, any harmless edit would get the credit. */
async function requireStillFailing({ id, tester }: Run, state: RunState): Promise<void> {
  const tests = openFailures(state).map(({ test }) => test);
  if (!tester || !state.surveyed || !state.tests || tests.length === 0) return;
  const { fixed } = compareReports(state.tests, await tester.run({ kind: "failing", tests }));
  if (fixed.length > 0) {
    throw new KeyholeError("input", `${fixed[0]} passes now, so run ${id} is out of date. Start a new run.`);
  }
}

function reportOn(run: Run, state: RunState, ending: Pick<RunReport, "status" | "error">, seconds: number): RunReport {
  const { episodes, ...cost } = state.cost;
  return {
    runId: run.id,
    ...ending,
    changedFiles: keptChanges(run.memory, run.id).map(({ path }) => path),
    steps: state.steps,
    resets: Math.max(0, episodes - 1),
    ...cost,
    window: run.model.window,
    model: run.model.id,
    candidates: state.tested,
    stillFailing: state.tests?.failures.map(({ test }) => test) ?? [],
    seconds: Math.round(seconds * 10) / 10,
  };
}
