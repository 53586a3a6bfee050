import { formatPatch } from "../edit/patch.js";
import { KeyholeError } from "../errors.js";
import { remember } from "../memory/entries.js";
import { presentChanges } from "../memory/journal.js";
import type { Memory } from "../memory/memory.js";
import { endDryRuns, recoverChanges } from "../memory/recovery.js";
import { type RunRecord, setRunStatus } from "../memory/runs.js";
import { compareReports } from "../verify/compare.js";
import { deliver } from "./deliver.js";
import { type Equipment, equip } from "./equip.js";
import type { RunReport } from "./events.js";
import { lessonsOf } from "./lessons.js";
import { commit, loop } from "./loop.js";
import { uses } from "./mechanisms.js";
import type { Host, Run } from "./run-context.js";
import { openFailures, type RunState } from "./state.js";
import type { Result } from "./steps.js";
import { telemetryOf } from "./telemetry.js";
import { loadState } from "./turns.js";

type Outcome = Pick<RunReport, "status" | "error" | "commit">;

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
  const { run, close } = equip(record.id, memory, equipment, host, stored);
  const { model, route, suite } = equipment;
  setRunStatus(memory, run.id, "running");
  run.emit({
    type: "start",
    runId: run.id,
    task: record.task,
    route: route.name,
    model: model.id,
    window: model.window,
    test: suite?.command,
    pid: process.pid,
  });

  let outcome: Outcome;
  try {
    const start = news.reduce((state, result) => commit(run, state, result), stored);
    await requireStillFailing(run, start);
    const { status, state } = await loop(run, start);
    const isNewlyDone = (status === "verified" || status === "unverified") && record.status !== status;
    outcome = { status, ...(isNewlyDone && (await deliver(run, state, status, { ...record, ...equipment }))) };
    const remembers = !run.isDry && uses(run.settings, "memory");
    if (remembers) for (const lesson of await lessonsOf(run, state, status)) remember(memory, run.id, lesson);
  } catch (error) {
    recoverChanges(memory);
    commit(run, loadState(memory, record), { move: "interrupt" });
    setRunStatus(memory, run.id, "interrupted");
    const lostModel = error instanceof KeyholeError && error.kind === "model";
    if (!lostModel && !host.signal?.aborted) {
      endDryRuns(memory);
      throw error;
    }
    outcome = { status: "interrupted", error: lostModel ? error.message : undefined };
  } finally {
    close();
  }

  setRunStatus(memory, run.id, outcome.status);
  const report = reportOn(run, loadState(memory, record), outcome, (performance.now() - started) / 1000);
  endDryRuns(memory);
  run.emit({ type: "end", report });
  return report;
}

/** If the user fixed the bug while the run was paused, any harmless edit would get the credit. */
async function requireStillFailing(run: Run, state: RunState): Promise<void> {
  const tests = openFailures(state).map(({ test }) => test);
  const tester = run.tester();
  // Edits that the model has made since the tests were last recorded may be what fixed it.
  if (!tester || !state.surveyed || !state.tests || tests.length === 0 || state.work.hasEdited) return;
  const { fixed } = compareReports(state.tests, await tester.run({ kind: "failing", tests }));
  if (fixed.length > 0) {
    throw new KeyholeError("input", `${fixed[0]} passes now, so run ${run.id} is out of date. Start a new run.`);
  }
}

function reportOn(run: Run, state: RunState, outcome: Outcome, seconds: number): RunReport {
  const { modelCalls, promptTokens, cachedTokens, completionTokens, peakPromptTokens } = state.cost;
  const telemetry = telemetryOf(state.cost);
  const changes = presentChanges(run.memory, run.id);
  return {
    runId: run.id,
    ...outcome,
    route: run.rules.route.name,
    changedFiles: changes.map(({ path }) => path),
    patch: run.isDry ? formatPatch(changes) : undefined,
    answer: state.work.answer,
    steps: state.steps,
    resets: telemetry.resets,
    ...{ modelCalls, promptTokens, cachedTokens, completionTokens, peakPromptTokens },
    window: run.model.window,
    model: run.model.id,
    candidates: state.tested,
    plan: state.work.items.map(({ text, isDone }) => ({ text, done: isDone })),
    stillFailing: state.tests?.failures.map(({ test }) => test) ?? [],
    seconds: Math.round(seconds * 10) / 10,
    telemetry,
  };
}
