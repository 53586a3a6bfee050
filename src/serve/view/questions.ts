import { basename } from "node:path";
import { reportOf } from "../../agent/report.js";
import { taskOf } from "../../context/situation.js";
import { formatPatch } from "../../edit/patch.js";
import { KeyholeError } from "../../errors.js";
import { anchorLabel, isStale } from "../../memory/anchors.js";
import { listEntries } from "../../memory/entries.js";
import { bestAttempt, keptChanges } from "../../memory/journal.js";
import { lastOf } from "../../memory/log.js";
import type { RunRecord } from "../../memory/runs.js";
import { describeProof } from "../../proof/describe.js";
import { baselineSchema } from "../../proof/records.js";
import { around } from "./around.js";
import { firstLine } from "./headline.js";
import type { Answers, RunDetail, RunSummary } from "./page/answers.js";
import type { Reader } from "./reader.js";
import { detailOf } from "./step.js";

type Query = Partial<Record<string, string>>;
type Questions = { [Name in keyof Answers]: (reader: Reader, query: Query) => Answers[Name] | Promise<Answers[Name]> };

/** What the page may ask, each at `api/NAME`. */
export const QUESTIONS: Questions = {
  /** Of the run that is named or else the newest. If it is the one that the page `has`, rows start at `from`. */
  state(reader, { run: id, has, from }) {
    const runs = reader.runs();
    const shown = runs.find((run) => id === undefined || run.id === id);
    const firstRow = shown?.id === has ? Math.max(0, Math.floor(Number(from)) || 0) : 0;
    return {
      treeName: basename(reader.tree.root),
      runs: runs.map((run) => summaryOf(reader, run)),
      run: shown && runDetail(reader, shown, firstRow),
    };
  },

  step(reader, { run: id = "", row }) {
    const { timeline, isLive, folder } = reader.run(id);
    const found = timeline.step(Number(row), isLive);
    if (!found) throw new KeyholeError("input", `Run ${id} has no such step.`);
    return detailOf(found.row, found.events, folder);
  },

  changes(reader, { run: id = "" }) {
    const { status } = reader.run(id).record;
    const kept = keptChanges(reader.memory, id);
    const isApplied = kept.length > 0 || status === "undone";
    return { isApplied, patch: formatPatch(isApplied ? kept : bestAttempt(reader.memory, id)) };
  },

  tests(reader, { run: id = "" }) {
    const { log, cost, timeline } = reader.run(id);
    const { baseline, goal: wanted = [] } = baselineSchema.safeParse(lastOf(log, "baseline")?.baseline).data ?? {};
    const failing = new Set(reportOf(log, cost).stillFailing);
    const seen = new Map(
      [...(baseline?.failures ?? []), ...(lastOf(log, "verdict")?.failures ?? [])].map(({ test, message }) => [
        test,
        message,
      ]),
    );
    const failures = [...failing].map((test) => ({ test, message: seen.get(test) ?? "" }));
    const goal = wanted.map((test) => ({ test, passes: !failing.has(test) }));
    return { command: timeline.start?.test, goal, failures };
  },

  findings: (reader) =>
    reader.withGraph((graph) =>
      listEntries(reader.memory).map(({ id, kind, text, anchors, runId }) => {
        return { id, kind, text, runId, places: anchors.map(anchorLabel), isStale: isStale(graph, anchors) };
      }),
    ),

  graph(reader, { run: id = "", place }) {
    const run = reader.run(id);
    return reader.withGraph((graph) => around(graph, run, place));
  },
};

function summaryOf(reader: Reader, record: RunRecord): RunSummary {
  const { id, task, status, startedAt } = record;
  const isKilled = status === "running" && !reader.isLive(record);
  return { id, startedAt, title: firstLine(task), status: isKilled ? "killed" : status };
}

function runDetail(reader: Reader, record: RunRecord, firstRow: number): RunDetail {
  const { timeline, log, cost, isLive } = reader.follow(record);
  const { steps, resets, answer, plan, proof, reason } = reportOf(log, cost);
  // A run that was resumed has left its last verdict behind.
  const hasEnded = !["running", "interrupted"].includes(record.status);
  const current = plan.findIndex(({ done }) => !done);
  const { start, end, offset } = timeline;
  const summary = summaryOf(reader, record);
  return {
    ...{ ...summary, task: taskOf(log), firstRow },
    revision: [record.id, summary.status, steps, offset].join(),
    setup: start && { route: lastOf(log, "verdict")?.route ?? start.route, model: start.model, window: start.window },
    totals: { ...cost, steps, resets },
    ...(hasEnded && { answer, proof: proof && describeProof(proof) }),
    ending: endingOf(summary, hasEnded ? reason : end?.report.error),
    plan: plan.map(({ text, done }, at) => ({
      text,
      state: done ? "done" : at === current ? "current" : "open",
    })),
    rows: timeline.rows(firstRow, isLive),
  };
}

/** Why a run is over that is not done, and what the user can do about it. */
function endingOf({ id, status }: RunSummary, reason: string | undefined): string | undefined {
  const goOn = `\`keyhole resume ${id}\` goes on with it.`;
  if (status === "killed") return `Its process is gone. ${goOn}`;
  if (status === "interrupted") return `${reason ?? "The user interrupted it."} ${goOn}`;
  if (status === "stopped") return `${reason ?? "It stopped before it was done."} ${goOn}`;
  return status === "failed" ? (reason ?? "It achieved nothing, and the tree is as it was.") : undefined;
}
