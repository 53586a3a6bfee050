import { formatPatch } from "../../edit/patch.js";
import { type Proposal, proposeEdit, proposeLines } from "../../edit/propose.js";
import { testFilesReaching } from "../../graph/walk.js";
import { beginChange, type FileChange, revertChange } from "../../memory/journal.js";
import { journalled } from "../../memory/side-effects.js";
import type { Failure } from "../../verify/report.js";
import { objectionToEdit } from "../approval.js";
import type { Done } from "../loop.js";
import { uses } from "../mechanisms.js";
import { resurvey } from "../resurvey.js";
import type { Run } from "../run-context.js";
import { standInObjection } from "../stand-in.js";
import { openFailures, type RunState } from "../state.js";
import { isCheap } from "./attempts.js";
import type { HarnessMove } from "./decide.js";
import { changeFingerprint, textIfUnchanged } from "./fingerprint.js";
import { judge, type Verdict } from "./judge.js";
import type { Candidate } from "./steps.js";

const MENDABLE_REFUSALS = new Set(["syntax", "cut-off", "incomplete", "no-match", "ambiguous", "forbidden"]);

/** Applies a candidate, tests it, and keeps or reverts it. */
export async function tryCandidate(
  run: Run,
  state: RunState,
  move: Extract<HarnessMove, { kind: "try" }>,
): Promise<Done> {
  run.meter.add({ actions: 1 });
  const { candidate, settle } = move;
  const text = textIfUnchanged(run.graph.tree, candidate.suspect);
  if (text === undefined) return { move: "stale" };

  const cheap = isCheap(candidate);
  const teaches = !cheap && uses(run.settings, "feedback");
  const proposal = await toProposal(run, state, candidate, text);
  if (!proposal.ok) {
    const mendable = teaches && MENDABLE_REFUSALS.has(proposal.reason);
    return { move: "try", candidate, outcome: "refused", reason: proposal.error, mendable };
  }
  const fingerprint = changeFingerprint(proposal.changes);
  if (!settle && state.round.fingerprints.includes(fingerprint)) {
    return { move: "try", candidate, outcome: "repeated", reason: "it was tried before" };
  }

  const change = beginChange(run.memory, run.id, proposal.changes);
  run.emit({ type: "edit", patch: formatPatch(proposal.changes) });
  const tester = state.tests && run.tester();
  const reachable = () => reachableTests(run, candidate, proposal.changes);
  const open = openFailures(state);
  const test = async () =>
    tester && state.tests
      ? judge(tester, { before: state.tests, open, reachable, cheap, settle })
      : untestedVerdict(await standInObjection(run, state));
  const { result: tested, change: effects } = await journalled(run.memory, run.id, test, { isTestRun: true });
  // The control starts each time from the original code, so it cannot build on part of a fix.
  const fallsShort = run.settings.resample && open.some(({ test }) => !tested.fixed.includes(test));
  const objection =
    tested.outcome === "kept" && (fallsShort ? "some tests still fail" : await objectionToEdit(run, proposal.changes));
  const verdict: Verdict = objection ? { ...tested, outcome: "reverted", reason: objection, failures: [] } : tested;

  const tried = { move: "try", candidate, fingerprint, ...verdict } as const;
  if (verdict.outcome === "kept") {
    for (const note of proposal.notes) run.emit({ type: "notice", text: note });
    run.meter.add({ usefulActions: 1 });
    return { ...tried, keep: effects ? [change, effects.id] : [change] };
  }
  if (effects) revertChange(run.memory, effects.id);
  revertChange(run.memory, change, { best: verdict.merit > state.round.bestMerit });
  if (objection) return { ...tried, mendable: teaches };
  const survey = await resurvey(run, state);
  if (survey) return survey;
  return teaches ? { ...tried, ...lesson(verdict, open, proposal.changes) } : { ...tried, failures: [] };
}

function untestedVerdict(objection: string | undefined): Verdict {
  const nothingRan = { scope: "suite", fixed: [], failures: [] } satisfies Partial<Verdict>;
  return objection
    ? { ...nothingRan, outcome: "reverted", reason: objection, merit: 0 }
    : { ...nothingRan, outcome: "kept", reason: "there are no tests to run", merit: 1 };
}

function toProposal(
  { graph, scope }: Run,
  state: RunState,
  { suspect, edit }: Candidate,
  text: string,
): Promise<Proposal> {
  const options = { shown: new Map([[suspect.path, text]]), protectTests: state.goal.length > 0, scope };
  return edit.form === "lines"
    ? proposeLines(graph, edit.span, edit.lines, options)
    : proposeEdit(graph, edit.text, { ...options, target: edit.region ?? suspect, cutOff: edit.cutOff });
}

/** The graph still describes the code as it was before the edit, which is the code that the tests were written for. */
function reachableTests({ graph }: Run, { suspect }: Candidate, changes: FileChange[]): string[] {
  const touched = changes
    .flatMap(({ path }) => graph.symbolsIn(path))
    .filter(
      ({ path, startLine, endLine }) =>
        path !== suspect.path || (startLine >= suspect.startLine && endLine <= suspect.endLine),
    );
  return testFilesReaching(
    graph,
    touched.map(({ id }) => id),
  );
}

/** A crash in the new code, or a test that it broke, is worth telling the model. A wrong answer is not. */
function lesson(verdict: Verdict, open: Failure[], changes: FileChange[]) {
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
