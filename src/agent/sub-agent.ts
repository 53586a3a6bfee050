import { clip } from "../context/clip.js";
import { createMeter } from "../memory/cost.js";
import { citedPlaces } from "./citations.js";
import type { Limits } from "./decide.js";
import { loop } from "./loop.js";
import { routeUnder } from "./mechanisms.js";
import { errand } from "./routes/explain.js";
import type { Run } from "./run-context.js";
import { initialState } from "./state.js";
import { someOf } from "./wording.js";

const ANSWER_TOKENS = 200;
const MOST_LOCATIONS = 6;

/**
 * Runs the same loop on one question, with a window of its own and no way to change anything. None of what it reads
 * comes back: only its answer and the locations. Its steps are not stored, so after a kill it starts again.
 */
export async function askSubAgent(parent: Run, question: string, limits: Limits): Promise<string> {
  const run: Run = {
    ...parent,
    earlier: [],
    mentions: [],
    meter: createMeter(),
    rules: {
      ...parent.rules,
      ...limits,
      route: routeUnder(parent.settings, errand),
      leads: { withGoal: ["model"], withoutGoal: ["model"] },
    },
    refresh: async () => {},
    // Its actions count as the one `ask`, and its episodes are no resets of the parent's.
    store: ({ cost }) => parent.meter.add({ ...cost, episodes: 0, actions: 0, usefulActions: 0 }),
    emit(event) {
      if (event.type === "prompt" || event.type === "reply") parent.emit({ ...event, subAgent: question });
      else if (event.type === "notice" || event.type === "progress") parent.emit(event);
    },
  };
  const { work } = (await loop(run, initialState(question)).finally(() => parent.meter.add(run.meter.take()))).state;
  const { found } = await citedPlaces(run, work.answer ?? "");
  const locations = someOf(found.length > 0 ? found : work.inPlay, MOST_LOCATIONS);
  return `Answer: ${clip(work.answer ?? "none was found.", ANSWER_TOKENS)}\nLocations: ${locations || "none"}`;
}
