import { KeyholeError } from "../errors.js";
import { findSymbols } from "../graph/lookup.js";
import { symbolLabel } from "../graph/symbol.js";
import { someOf } from "../lists.js";
import { undoChanges } from "../memory/journal.js";
import type { Model } from "../model/model.js";
import type { Standing } from "../proof/gate.js";
import { evidenceFor } from "../proof/goal.js";
import type { Settings } from "../settings/schema.js";
import { compareReports, failuresLeft, updated } from "../verify/compare.js";
import type { Trace } from "../verify/report.js";
import { type Attempt, isTiny, type RepairContext } from "./attempt.js";
import { lineRepair } from "./lines/line-repair.js";
import { resample, rewrite } from "./rewrite.js";
import { advance, NEW_ROUND, type Round, suspectKey } from "./round.js";
import type { RepairStep, Suspect, Try } from "./steps.js";
import { asSuspects, mayEdit, rank, textIfUnchanged } from "./suspects.js";
import { tryCandidate } from "./trial.js";

export type { RepairContext, RepairEvent, RepairRequest } from "./attempt.js";

/** How many more candidates to test, hoping for a better fix, before settling for the reserve. */
const PATIENCE = { partial: 80, idle: 24, disturbing: 8 };
/** What a turn of the attempt that suits the model less is worth. At the best suspect it beats the other at a poor one. */
const FALLBACK = 0.1;
/** Larger models find their own way, and a bug that spans functions needs that. */
const LARGEST_LED_BILLIONS = 10;

/** Whether `repair` runs before the model's first reply. */
export function repairLeads(model: Model, { lead, route, resample }: Settings, hasGoal: boolean): boolean {
  if (route !== "auto" && route !== "fix") return false;
  if (resample || lead !== "auto") return resample || lead === "harness";
  // A model that calls tools and does not say its size is most likely a large one.
  const billions = model.parameters ?? (model.supportsTools ? Infinity : 0);
  return hasGoal ? billions <= LARGEST_LED_BILLIONS : route === "fix" && isTiny(model);
}

/** Searches for a small fix: ranks suspects, has the model propose edits to one, and keeps those that the tests favour. */
export async function repair(
  run: RepairContext,
): Promise<{ isChanged: boolean; isComplete: boolean; summary: string }> {
  const { gate, graph, emit } = run;
  const goal = await gate.goal({ force: true });
  let standing = await gate.standing();
  const open = () => standing?.open ?? [];
  const steps = [...run.steps()];
  const kept = () =>
    triesIn(steps.slice(steps.findLastIndex((step) => step.move === "check" && !step.stands) + 1), "kept");
  if (steps.length > 0 && kept().length === 0 && goal[0] && open().length === 0)
    throw new KeyholeError("input", `${goal[0].test} passes now, so run ${run.runId} is out of date. Start a new run.`);

  let round = steps.reduce((old, step) => advance(old, step, open()), NEW_ROUND);
  let traced: Promise<Trace[]> | undefined;
  const evidence = () => evidenceFor(open(), standing?.tests.failures ?? []);
  const traces = () => (traced ??= standing?.tester.trace(evidence()) ?? Promise.resolve([]));
  const store = ({ keep, ...step }: RepairStep & { keep?: number[] }) => {
    run.store(step, keep);
    steps.push(step);
    round = advance(round, step, open());
  };
  const isComplete = () => open().length === 0 && (kept().length > 0 || goal.length > 0);

  while (!isComplete()) {
    run.signal?.throwIfAborted();
    const { reserve, queue, suspects } = round;
    const patience = !reserve?.luck ? PATIENCE.partial : reserve.luck.isIdle ? PATIENCE.idle : PATIENCE.disturbing;
    const isPatient = !reserve || (reserve.waited < patience && (patience > PATIENCE.disturbing || queue.length > 0));
    const queued = isPatient || !reserve?.luck ? queue[0] : undefined;
    const turn = !queued && isPatient && run.callsLeft() > 0 ? nextTurn(run, round, open().length > 0) : undefined;
    const candidate = queued ?? (turn || !suspects ? undefined : reserve?.candidate);
    if (!candidate && !turn && suspects) break;

    const suspect = candidate?.suspect ?? (suspects && turn?.suspect);
    const move = candidate ? "try" : suspects ? "propose" : "rank";
    const attempt = candidate?.attempt ?? turn?.attempt.name;
    emit({ type: "move", move, ...(suspect && { attempt, suspect: symbolLabel(suspect) }) });
    // Skip the refresh for a try: hundreds of candidates are tested on one graph.
    if (!candidate) await run.refresh();
    const text = suspect && textIfUnchanged(graph.tree, suspect);
    if (!suspect) {
      const query = { task: run.task(), failures: [...round.clues, ...evidence()], traces: await traces() };
      store({ move: "rank", suspects: await rank(run, await run.findings(query)) });
    } else if (text === undefined) {
      traced = undefined;
      store({ move: "stale" });
    } else if (candidate) {
      const step = await tryCandidate(run, { round, standing, candidate, text, isSettling: !queued, traces });
      // A test that seems broken against a cached baseline may not be the candidate's doing, so it is tried again.
      if (step.outcome !== "kept" && standing?.tests.cached && standing.tester.doubtsCache())
        standing = await gate.standing();
      else store(step);
      if (step.outcome === "kept") [standing, traced] = [standing && afterKeeping(standing, step), undefined];
    } else if (turn) store(await propose(run, round, open(), turn, text));
  }

  if (!isComplete() && kept().length > 0 && steps.at(-1)?.move !== "check") store(await check(run, standing, kept()));
  const places = (tries: Try[]) =>
    someOf([...new Set(tries.map(({ candidate }) => symbolLabel(candidate.suspect)))], 6);
  const failed = triesIn(steps, "reverted");
  const summary =
    kept().length > 0
      ? `A search for a small fix changed ${places(kept())}.${isComplete() ? "" : " Some tests still fail."}`
      : `A search for a small fix changed nothing.${failed.length > 0 ? ` ${failed.length} edits did not help, in ${places(failed)}.` : ""}`;
  return { isChanged: kept().length > 0, isComplete: isComplete(), summary };
}

const triesIn = (steps: RepairStep[], outcome: Try["outcome"]) =>
  steps.filter((step): step is Try => step.move === "try" && step.outcome === outcome);

/** The turn that promises most. Each turn lowers a suspect's promise, so a stall moves on by itself. */
function nextTurn({ model, settings }: RepairContext, { mend, suspects = [], efforts }: Round, hasFailures: boolean) {
  // Only a failing test can tell a cheap guess from a fix.
  const mayGuess = hasFailures && !settings.without.includes("line-repair");
  const attempts = (settings.resample ? [resample] : [rewrite, ...(mayGuess ? [lineRepair] : [])])
    .filter(({ fitness }) => fitness(model) !== undefined)
    .sort((a, b) => (b.fitness(model) ?? 0) - (a.fitness(model) ?? 0));
  const mender = attempts.find(({ name }) => name === mend?.candidate.attempt);
  if (mend && mender) {
    const { suspect } = mend.candidate;
    const ranked = suspects.find((one) => suspectKey(one) === suspectKey(suspect));
    return { attempt: mender, suspect: ranked ?? { ...suspect, ran: [] } };
  }
  const turns = attempts.flatMap((attempt, at) => {
    const taken = Object.values(efforts).reduce((sum, one) => sum + (one.attempt === attempt.name ? one.turns : 0), 0);
    return suspects.flatMap((suspect, place) => {
      const { turns = 0, spent, promise = 1 / (turns + 1) } = efforts[`${attempt.name} ${suspectKey(suspect)}`] ?? {};
      // Scores are surer of themselves than they should be, and a model or `--file` may have changed the order since.
      const score = Math.min(...suspects.slice(0, place + 1).map((one) => one.score ?? 1));
      return spent || taken >= attempt.turns
        ? []
        : { attempt, suspect, worth: promise * (score + 1 / (place + 1)) * FALLBACK ** at };
    });
  });
  return turns.sort((a, b) => b.worth - a.worth)[0];
}

async function propose(
  run: RepairContext,
  round: Round,
  failures: Standing["open"],
  { attempt, suspect }: { attempt: Attempt; suspect: Suspect },
  text: string,
): Promise<RepairStep> {
  const key = suspectKey(suspect);
  const { turns: earlier = 0, memo } = round.efforts[`${attempt.name} ${key}`] ?? {};
  const turn = { round, failures, suspect, fileLines: text.split(/\r?\n/), earlier, memo };
  const { edits, elsewhere, ...effort } = await attempt.offer(run, turn);
  const { ran: _, ...place } = suspect;
  const candidates = edits.map((edit) => ({ attempt: attempt.name, suspect: place, edit }));
  const named = elsewhere
    ? findSymbols(run.graph, elsewhere).filter(({ path }) => mayEdit(run, failures.length > 0, path))
    : [];
  const [fresh] = named.length === 1 ? asSuspects(run.graph.tree, named, { task: run.task(), failures }) : [];
  const pointsAt = fresh && (round.suspects?.find((known) => suspectKey(known) === suspectKey(fresh)) ?? fresh);
  return { move: "propose", attempt: attempt.name, suspect: key, candidates, ...effort, pointsAt };
}

function afterKeeping({ tester, tests, open }: Standing, { failures = [], fixed = [] }: Try): Standing {
  const now = updated(tests, fixed, failures);
  return { tester, tests: now, open: failuresLeft(open, now, fixed) };
}

/** Before the search stops part-way, its edits must have fixed a test and broken none in the whole suite. */
async function check(
  { memory, runId, emit }: RepairContext,
  standing: Standing | undefined,
  kept: Try[],
): Promise<RepairStep> {
  emit({ type: "move", move: "check" });
  const helped = standing && kept.some(({ fixed }) => fixed?.length);
  const now = helped && (await standing.tester.run({ kind: "suite" }, { against: standing.tests }));
  const fault = now
    ? compareReports(standing.tests, now).broken.map((test) => `break ${test}`)[0]
    : "make no test pass";
  if (fault) {
    undoChanges(memory, runId, kept[0]?.mark);
    emit({ type: "notice", text: `The edits kept so far ${fault}, so they were taken back.` });
  }
  return { move: "check", stands: !fault };
}
