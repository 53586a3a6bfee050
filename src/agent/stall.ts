import { paragraphs } from "../context/wording.js";
import { evaluatedTokens } from "../memory/cost.js";
import { type Log, since } from "../memory/log.js";
import { REPAIR_OFFER, STALL_HINT } from "./prompts.js";
import type { Session } from "./session.js";

/** A step is a repeat once each of its calls has had the same result this often before. Code that was cleared gets read twice. */
const SEEN_BEFORE = 2;
/** After so many repeats in a row the model gets a hint, and after so many its turn ends. */
const STREAK = { hint: 2, stop: 4 };

export function callsLeft({ cost, limits }: Session): number {
  return evaluatedTokens(cost()) < limits.tokens ? limits.modelCalls - cost().modelCalls : 0;
}

export function limitReached({ cost, limits }: Session): "steps" | "tokens" | undefined {
  if (cost().modelCalls >= limits.modelCalls) return "steps";
  return evaluatedTokens(cost()) >= limits.tokens ? "tokens" : undefined;
}

/** A limit or a stall, in words for the user. Before it comes to a stall, the model is given a hint. */
export function reasonToStop(session: Session): string | undefined {
  const { log } = session;
  const limit = limitReached(session);
  if (limit) return `It reached its limit of ${limit}.`;
  const streak = repeatsInARow(since(log, "user", "resume"));
  if (streak >= STREAK.stop) return "The model kept repeating itself.";
  if (streak === STREAK.hint && log.at(-1)?.type !== "note") {
    const hasGoal = log.some(({ type }) => type === "baseline") && session.tools.some(({ name }) => name === "repair");
    session.append({ type: "note", text: paragraphs(STALL_HINT, hasGoal && REPAIR_OFFER) });
  }
  return undefined;
}

function repeatsInARow(log: Log): number {
  const steps: string[][] = [];
  for (const entry of log) {
    if (entry.type === "reply") steps.push(entry.slip ? [entry.slip] : []);
    else if (entry.type === "result") steps.at(-1)?.push(entry.fingerprint);
  }
  const counts = new Map<string, number>();
  let streak = 0;
  for (const marks of steps) {
    streak = marks.length > 0 && marks.every((mark) => (counts.get(mark) ?? 0) >= SEEN_BEFORE) ? streak + 1 : 0;
    for (const mark of marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  }
  return streak;
}
