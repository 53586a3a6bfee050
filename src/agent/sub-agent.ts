import { clip } from "../context/clip.js";
import { KeyholeError } from "../errors.js";
import { someOf } from "../lists.js";
import { addCost, createMeter, evaluatedTokens, NO_COST } from "../memory/cost.js";
import { entriesOf, type LogEntry } from "../memory/log.js";
import { citationsIn } from "../search/citations.js";
import { loop } from "./loop.js";
import { HELPER_GUIDANCE, LAST_STEP } from "./prompts.js";
import type { Session } from "./session.js";
import { callsLeft } from "./stall.js";

/** The least is one to read, and one to answer. */
const CALLS = { least: 2, most: 10 };
const ANSWER_TOKENS = 200;
const MOST_LOCATIONS = 6;

/**
 * Runs the same loop on one question, with a window of its own and no way to change anything. None of what it reads
 * comes back: only its answer and the locations. Its log is not stored, so after a kill it starts again.
 */
export async function askSubAgent(parent: Session, question: string): Promise<string> {
  const helpers = parent.model.isConcurrent ? parent.settings.parallel : 1;
  const modelCalls = Math.min(CALLS.most, Math.floor((callsLeft(parent) - 1) / helpers));
  if (modelCalls < CALLS.least) throw new KeyholeError("refused", "Too few steps are left for a helper.");
  const log: LogEntry[] = [{ type: "user", text: question }];
  const meter = createMeter();
  let cost = NO_COST;

  const helper: Session = {
    ...{ ...parent, log, meter, conversation: log, mentions: [], guidance: HELPER_GUIDANCE },
    tools: parent.tools.filter(({ effect }) => effect === "looks"),
    gate: {
      ...parent.gate,
      goal: async () => [],
      judge: async () => ({ status: "answered", route: "explain", failures: [], stillFailing: [] }),
    },
    cost: () => cost,
    limits: { modelCalls, tokens: (parent.limits.tokens - evaluatedTokens(parent.cost())) / helpers },
    takeMessages: async () => [],
    begin() {},
    append(entry) {
      cost = addCost(cost, meter.take());
      log.push(
        entry.type === "result" && callsLeft(helper) === 1 ? { ...entry, text: `${entry.text}\n${LAST_STEP}` } : entry,
      );
    },
    emit(event) {
      if (event.type === "prompt" || event.type === "reply") parent.emit({ ...event, subAgent: question });
      else if (event.type === "notice" || event.type === "progress") parent.emit(event);
    },
  };
  // Its calls count as the one `ask`, and its episodes are no resets of the parent's.
  const spend = () => parent.meter.add({ ...addCost(cost, meter.take()), episodes: 0, actions: 0, usefulActions: 0 });
  const { answer = "none was found." } = await loop(helper).finally(spend);
  const read = entriesOf(log, "result").flatMap(({ verb, argument, isError }) =>
    verb === "open" && !isError ? argument : [],
  );
  const cited = citationsIn(answer);
  return `Answer: ${clip(answer, ANSWER_TOKENS)}\nLocations: ${someOf(cited.length > 0 ? cited : read, MOST_LOCATIONS) || "none"}`;
}
