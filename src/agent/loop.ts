import { symbolLabel } from "../graph/symbol.js";
import { keepChange } from "../memory/journal.js";
import { addStep, readSteps } from "../memory/runs.js";
import { decide, type Ending, type Move } from "./decide.js";
import { check } from "./moves/check.js";
import { propose } from "./moves/propose.js";
import { rank } from "./moves/rank.js";
import { survey } from "./moves/survey.js";
import { tryCandidate } from "./moves/try.js";
import type { Run } from "./run-context.js";
import { advance, initialState, type RunState } from "./state.js";
import { type Result, stepSchema } from "./steps.js";

/** What a move did. A change that it leaves on trial becomes the user's only when the step is committed. */
export type Done = Result & { keep?: number };

/** Takes steps until the run ends. Killing the process loses at most the step in flight. */
export async function loop(run: Run, start: RunState): Promise<Ending> {
  for (let state = start; ; ) {
    run.signal?.throwIfAborted();
    const move = decide(state, run.rules);
    if (move.kind === "finish") return move.status;
    announce(run, state, move);
    state = commit(run, state, await act(run, state, move));
  }
}

async function act(run: Run, state: RunState, move: Exclude<Move, { kind: "finish" }>): Promise<Done> {
  // A try follows the proposal that refreshed the graph, and there are hundreds of them.
  if (move.kind === "try") return tryCandidate(run, state, move);
  await run.graph.refresh({
    signal: run.signal,
    onProgress: (done, total) => run.emit({ type: "progress", label: "Indexing", done, total }),
  });
  return move.kind === "propose" ? propose(run, state, move) : { survey, rank, check }[move.kind](run, state);
}

export function commit(run: Run, state: RunState, { keep, ...result }: Done): RunState {
  const step = { result, cost: run.meter.take() };
  run.memory.db.transaction(() => {
    if (keep !== undefined) keepChange(run.memory, keep);
    addStep(run.memory, run.id, step);
  });
  run.emit({ type: "step", step: state.steps + 1, ...step });
  return advance(state, step);
}

export function loadState(memory: Run["memory"], { id, task }: { id: string; task: string }): RunState {
  return readSteps(memory, id).reduce<RunState>(
    (state, step) => advance(state, stepSchema.parse(step)),
    initialState(task),
  );
}

function announce(run: Run, state: RunState, move: Move): void {
  const about =
    move.kind === "propose"
      ? { attempt: move.attempt.name, suspect: move.suspect }
      : move.kind === "try"
        ? move.candidate
        : undefined;
  run.emit({
    type: "move",
    step: state.steps + 1,
    move: move.kind,
    attempt: about?.attempt,
    suspect: about && symbolLabel(about.suspect),
  });
}
