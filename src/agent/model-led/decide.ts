import { callsLeft, type Finish, type Rules } from "../decide.js";
import type { RunState } from "../state.js";
import { firstOpen } from "./plan.js";
import type { Work } from "./work.js";

export type ModelMove = { kind: "explore" | "act" | "review" | "verify" | "handOff" | "prove" | "conclude" };

const STALL = { unusable: 3, idle: 6, objections: 4 };
/** A model that goes round in circles is copying its own replies, and a clean context can break that. */
const IDLE_BEFORE_RESET = 3;

/** Ask the model, do what it says, and test each item that it calls done. */
export function modelMove(state: RunState, rules: Rules): ModelMove | Finish {
  const { work } = state;
  if (work.ending) return { kind: "finish", status: work.ending };
  if (work.reply) return { kind: "act" };
  if (work.proposed) return { kind: "review" };
  if (work.claim !== undefined) return { kind: firstOpen(work.items) === undefined ? "prove" : "verify" };
  if (callsLeft(state, rules) <= 0 || hasStalled(work)) return { kind: "conclude" };
  const isOver = work.isFull || rules.resetsEveryStep || work.idle === IDLE_BEFORE_RESET;
  return { kind: work.episode && isOver ? "handOff" : "explore" };
}

export function hasStalled({ unusable, idle, objections }: Work): boolean {
  return unusable >= STALL.unusable || idle >= STALL.idle || objections.length >= STALL.objections;
}
