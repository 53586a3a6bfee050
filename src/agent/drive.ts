import { lessonsOf } from "../context/lessons.js";
import { episodeOf } from "../context/prompt.js";
import { followUp } from "../context/reset.js";
import { SMALLEST_WINDOW } from "../context/window.js";
import { formatPatch } from "../edit/patch.js";
import { KeyholeError } from "../errors.js";
import { remember } from "../memory/entries.js";
import { presentChanges } from "../memory/journal.js";
import { type EntryOf, type LogEntry, lastOf, since, sinceFreshStart } from "../memory/log.js";
import { endDryRuns, recoverChanges } from "../memory/recovery.js";
import { type RunRecord, setRunStatus } from "../memory/runs.js";
import { repairLeads } from "../repair/repair.js";
import { uses } from "../settings/schema.js";
import { commitRun, format } from "./deliver.js";
import type { RunReport } from "./events.js";
import { loop } from "./loop.js";
import { openSession } from "./open.js";
import { reportOf } from "./report.js";
import type { Session, Setup } from "./session.js";
import { limitReached } from "./stall.js";
import { judge } from "./verdict.js";

export const isDone = (status: RunRecord["status"]) => ["verified", "unverified", "answered"].includes(status);

/** Takes a run from wherever it stands to its end or its interruption. `news` is what `resume` was told. */
export async function drive(record: RunRecord, setup: Setup, news: LogEntry[]): Promise<RunReport> {
  const started = performance.now();
  const { memory, settings, model, lock, isDry } = setup;
  const session = openSession(record, setup);
  const { runId, log, emit } = session;
  const warn = (text: string) => emit({ type: "notice", text });
  setRunStatus(memory, runId, "running");
  const opened = { model: model.id, window: model.window, test: setup.testCommand(), sandbox: setup.sandbox.summary };
  emit({ type: "start", runId, task: record.task, route: settings.route, ...opened, pid: process.pid });

  let outcome: Pick<RunReport, "status" | "error" | "commit" | "limit"> = {
    status: record.status as RunReport["status"],
  };
  let failure: unknown;
  try {
    if (!isDone(record.status)) {
      for (const entry of news) session.append(entry);
      let verdict = await takeTurn(session);
      if (isDone(verdict.status) && settings.format) verdict = await format(session, verdict);
      const remembers = !isDry && uses(settings, "memory");
      if (remembers) for (const lesson of await lessonsOf(session, verdict)) remember(memory, runId, lesson);
      const commits = settings.commit && !isDry && isDone(verdict.status);
      outcome = {
        status: verdict.status,
        limit: isDone(verdict.status) ? undefined : limitReached(session),
        commit: commits ? await commitRun(session, verdict.status, record) : undefined,
      };
    }
  } catch (error) {
    session.onTrial.length = 0;
    if (lock.isHeld()) recoverChanges(memory, warn);
    session.append({ type: "interrupt" });
    const lostModel = error instanceof KeyholeError && error.kind === "model";
    outcome = { status: "interrupted", error: lostModel ? error.message : undefined };
    if (!lostModel && !session.signal?.aborted) failure = error;
  } finally {
    await session.close();
  }

  setRunStatus(memory, runId, outcome.status);
  const changes = presentChanges(memory, runId);
  if (isDry) endDryRuns(memory, warn);
  if (failure) throw failure;
  const asked = settings.route !== "auto" ? settings.route : changes.length > 0 ? "fix" : "explain";
  const report: RunReport = {
    ...{ runId, ...outcome, route: lastOf(log, "verdict")?.route ?? asked, ...reportOf(log, session.cost()) },
    changedFiles: changes.map(({ path }) => path),
    patch: isDry ? formatPatch(changes) : undefined,
    ...{ window: model.window, model: model.id, seconds: Math.round((performance.now() - started) / 100) / 10 },
  };
  emit({ type: "end", report });
  return report;
}

/** Lets `repair` try first where that suits the model, and then runs the loop. */
async function takeTurn(session: Session): Promise<EntryOf<"verdict">> {
  const { conversation, log, model, settings } = session;
  const goal = await session.gate.goal();
  // The run was cut short between its verdict and its report. The tree may have changed since.
  const last = lastOf(since(log, "user", "reply"), "verdict");
  if (last && !last.objection && isDone(last.status)) return judge(session, { answer: last.answer, isLast: true });
  const hasReplied = sinceFreshStart(log).some(({ type }) => type === "reply" || type === "note");
  const isAlone =
    settings.lead === "harness" ||
    settings.resample ||
    (settings.lead === "auto" && model.window < SMALLEST_WINDOW.loop);
  if (
    (isAlone || !hasReplied) &&
    repairLeads(model, isAlone ? { ...settings, lead: "harness" } : settings, goal.length > 0)
  ) {
    const { isComplete, summary } = await session.repair();
    const verdict = isComplete || isAlone ? await judge(session, { isLast: isAlone }) : undefined;
    if (verdict && !verdict.objection) return verdict;
    session.append({ type: "note", text: summary });
  } else if (log.every(({ type }) => type === "user" || type === "baseline") && episodeOf(conversation).length > 0) {
    const note = await followUp(session, goal);
    if (note) session.append(note);
  }
  return loop(session);
}
