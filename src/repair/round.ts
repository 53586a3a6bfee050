import { symbolLabel } from "../graph/symbol.js";
import type { Failure } from "../verify/report.js";
import type { Candidate, RepairStep, Suspect, Try } from "./steps.js";

/** The search for the next edit to keep. It is a fold over the steps since the last one that was kept. */
export interface Round {
  suspects?: Suspect[];
  /** What each kind of attempt has done about each suspect. */
  efforts: Record<string, { attempt: string; turns: number; spent: boolean; promise?: number; memo?: unknown }>;
  queue: Candidate[];
  fingerprints: string[];
  /** New failures that reverted candidates brought to light. */
  clues: Failure[];
  /** A candidate to show the model again, with what went wrong. */
  mend?: { candidate: Candidate; reason: string };
  /** The last proposal was itself a mending, and gets no second one. */
  mending?: boolean;
  /** The best fix that is partial or may be luck, and how many candidates have been tested since. */
  reserve?: Try & { waited: number };
  bestMerit: number;
}

const MOST_CLUES = 3;
export const NEW_ROUND: Round = { efforts: {}, queue: [], fingerprints: [], clues: [], bestMerit: -1 };

export const suspectKey = (one: Candidate["suspect"]) => `${symbolLabel(one)}:${one.startLine}@${one.hash}`;

export function advance(round: Round, step: RepairStep, open: readonly Failure[]): Round {
  switch (step.move) {
    case "rank":
      return { ...round, suspects: step.suspects };
    case "propose": {
      const { attempt, spent, promise, memo, candidates, pointsAt } = step;
      const key = `${attempt} ${step.suspect}`;
      const effort = { attempt, spent, promise, memo, turns: (round.efforts[key]?.turns ?? 0) + 1 };
      const others = round.suspects?.filter((one) => !pointsAt || suspectKey(one) !== suspectKey(pointsAt));
      const suspects = pointsAt ? [pointsAt, ...(others ?? [])] : others;
      const efforts = { ...round.efforts, [key]: effort };
      return { ...round, suspects, efforts, queue: candidates, mend: undefined, mending: round.mend !== undefined };
    }
    case "try":
      return step.outcome === "kept" ? NEW_ROUND : afterRejecting(round, step, open);
    case "check":
      return step.stands ? round : { ...round, suspects: [] };
    case "stale":
      return { ...round, suspects: undefined, queue: [], mend: undefined, reserve: undefined };
  }
}

function afterRejecting(old: Round, step: Try, open: readonly Failure[]): Round {
  const { candidate, outcome, reason, fingerprint, merit = -1, failures = [] } = step;
  const isSettling = step.isSettling ?? old.queue.length === 0;
  const round = { ...old, queue: old.queue.slice(isSettling ? 0 : 1), bestMerit: Math.max(old.bestMerit, merit) };
  if (fingerprint) round.fingerprints = [...round.fingerprints, fingerprint];
  if (step.mendable && !round.mending) round.mend = { candidate, reason };
  if (outcome === "reserved" && merit > old.bestMerit) round.reserve = { ...step, waited: 0 };
  else if (isSettling) round.reserve = undefined;
  else if (old.reserve && fingerprint) round.reserve = { ...old.reserve, waited: old.reserve.waited + 1 };

  const known = new Set([...open, ...round.clues].map(({ message }) => message));
  const clue = failures.find(({ message }) => !known.has(message));
  return clue && round.clues.length < MOST_CLUES
    ? { ...round, clues: [...round.clues, clue], suspects: undefined }
    : round;
}
