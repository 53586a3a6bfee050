import { formatPatch } from "../edit/patch.js";
import { proposeEdit, proposeLines } from "../edit/propose.js";
import type { Span } from "../graph/symbol.js";
import { testFilesReaching } from "../graph/walk.js";
import { beginChange, type FileChange, latestChange, revertChange } from "../memory/journal.js";
import type { Standing } from "../proof/gate.js";
import type { Failure, Trace } from "../verify/report.js";
import { fingerprint as hash } from "../workspace/fingerprint.js";
import type { RepairContext } from "./attempt.js";
import { luckOf } from "./luck.js";
import type { Round } from "./round.js";
import { type Screening, screen } from "./screen.js";
import type { Candidate, Try } from "./steps.js";

const MENDABLE_REFUSALS = new Set(["syntax", "cut-off", "incomplete", "no-match", "ambiguous", "forbidden"]);

export interface Trial {
  round: Round;
  standing: Standing | undefined;
  candidate: Candidate;
  /** Its file as it stands. */
  text: string;
  /** It is the reserve, and nothing better has turned up. */
  isSettling: boolean;
  /** What the tests ran before it. */
  traces(): Promise<Trace[]>;
}

/** Applies a candidate, tests it, and reverts it unless it is to be kept. */
export async function tryCandidate(run: RepairContext, trial: Trial): Promise<Try & { keep?: number[] }> {
  const { graph, memory, runId, settings, gate, scope } = run;
  const { round, standing, candidate, text, isSettling } = trial;
  const { suspect, edit } = candidate;
  const open = standing?.open ?? [];
  // Guessed lines are many and mostly wrong. They get a short deadline, and their failures teach nothing.
  const cheap = edit.form === "lines";
  const teaches = !cheap && !settings.resample && !settings.without.includes("feedback");
  const tried = { move: "try", candidate, isSettling } as const;
  run.spend({ actions: 1 });

  const options = { shown: new Map([[suspect.path, text]]), protectTests: open.length > 0, scope };
  const proposal = await (edit.form === "lines"
    ? proposeLines(graph, edit.span, edit.lines, options)
    : proposeEdit(graph, edit.text, { ...options, target: edit.region ?? suspect, cutOff: edit.cutOff }));
  if (!proposal.ok) {
    const mendable = teaches && MENDABLE_REFUSALS.has(proposal.reason);
    return { ...tried, outcome: "refused", reason: proposal.error, mendable };
  }
  const { changes } = proposal;
  // Blank lines and trailing space make no other candidate.
  const fingerprint = hash(
    changes.map(({ path, after }) => path + after?.toString("latin1").replace(/\s*\n/g, "\n")).join("\0"),
  );
  if (!isSettling && round.fingerprints.includes(fingerprint))
    return { ...tried, outcome: "repeated", reason: "it was tried before" };

  let change = beginChange(memory, runId, changes);
  run.emit({ type: "edit", patch: formatPatch(changes) });
  // The graph still describes the code before the edit, which is the code that the tests were written for.
  const isTouched = ({ path, startLine, endLine }: Span) =>
    path !== suspect.path || (startLine >= suspect.startLine && endLine <= suspect.endLine);
  const touched = () => changes.flatMap(({ path }) => graph.symbolsIn(path).filter(isTouched));
  const reachable = () => testFilesReaching(graph, new Set(touched().map(({ id }) => id)));
  const result = standing
    ? await screen(standing, { reachable, cheap, settle: isSettling })
    : await screenUntested(run, changes);

  let luck = isSettling ? round.reserve?.luck : undefined;
  if (result.outcome === "kept" && edit.form === "lines" && standing && !luck) {
    const after = await standing.tester.traceAround(open.map(({ test }) => test));
    revertChange(memory, change);
    luck = await luckOf(run, standing, { ...edit, text, fixed: result.fixed }, { before: await trial.traces(), after });
    const merit = result.merit + (luck.isIdle ? 0.1 : 0.5 + 0.4 / (1 + luck.disturbed));
    const reason = luck.isIdle ? "deleting code does as well" : "it changes what passing tests run";
    if (!isSettling && (luck.isIdle || luck.disturbed > 0))
      return { ...tried, ...result, fingerprint, luck, merit, outcome: "reserved", reason };
    change = beginChange(memory, runId, changes);
  }

  // The control starts each time from the original code, so it cannot build on part of a fix.
  const fallsShort = settings.resample && open.some(({ test }) => !result.fixed.includes(test));
  const objection =
    result.outcome === "kept" &&
    (fallsShort ? "some tests still fail" : ((await gate.refusal(changes)) ?? (await run.approve(changes))));
  if (result.outcome === "kept" && !objection) {
    if (luck?.isIdle && edit.form === "lines") gate.distrust({ path: suspect.path, text: edit.lines.join("\n") });
    for (const note of proposal.notes) run.emit({ type: "notice", text: note });
    run.spend({ usefulActions: 1 });
    return { ...tried, ...result, fingerprint, luck, mark: latestChange(memory, runId), keep: [change] };
  }
  revertChange(memory, change, { best: result.merit > round.bestMerit });
  const reverted = { ...tried, ...result, fingerprint, failures: [] };
  if (objection) return { ...reverted, outcome: "reverted", reason: objection, mendable: teaches };
  return teaches ? { ...reverted, ...lesson(result, open, changes) } : reverted;
}

async function screenUntested({ gate }: RepairContext, changes: FileChange[]): Promise<Screening> {
  const objection = await gate.check(changes);
  const reason = objection ?? "there are no tests to run";
  const outcome = objection ? "reverted" : "kept";
  return { outcome, reason, merit: objection ? 0 : 1, scope: "suite", fixed: [], failures: [] };
}

/** A crash in the new code, or a test that it broke, is worth telling the model. A wrong answer is not. */
function lesson(verdict: Screening, open: Failure[], changes: FileChange[]) {
  const [failure] = verdict.failures;
  if (!failure) return { mendable: open.length === 0 };
  const isEdited = ({ path }: { path: string }) => changes.some((change) => change.path === path);
  const isNew = !open.some(({ message }) => message === failure.message);
  const isBroken = !open.some(({ test }) => test === failure.test);
  return {
    reason: `${verdict.reason}: ${failure.message}`,
    mendable: isNew && (isBroken || failure.frames.some(isEdited)),
    // Lines of the reverted text point nowhere now.
    failures: [{ ...failure, frames: failure.frames.filter((frame) => !isEdited(frame)) }],
  };
}
