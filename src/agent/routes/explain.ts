import { oneLine } from "../../context/clip.js";
import { citedPlaces } from "../citations.js";
import type { Route } from "../routes.js";
import { someOf } from "../wording.js";

const QUESTION_TOKENS = 60;
const REMEMBERING = ["note", "decision", "link"];

export const explain: Route = {
  name: "explain",
  cue: /^(explain|describe|summari[sz]e|tell me|show me|walk me|list|find (where|all|out|the (place|code))|(what|where|which|who|why|how|when)('s| \w+)? (is|are|was|were|do|does|did|can|would|will|should|happens|calls|uses)\b(?!.*\bfix\b))|^(what|where|which|who|why|how|is|are|do|does)\b(?!.*\bfix\b).*\?\s*$/i,
  instructions:
    "Answer the question from the code: open it first, and do not guess. Then write done and the answer, citing each place as path::Name.",
  allows: (verb, { purpose }) => ["navigate", "delegate", "end"].includes(purpose) || REMEMBERING.includes(verb),
  changes: false,
  suitsHarness: false,
  async prove({ run, state: { task, work } }) {
    if (!work.claim) return { objection: `Now answer, in a few sentences: ${oneLine(task, QUESTION_TOKENS)}` };
    const { found, missing } = await citedPlaces(run, work.claim);
    if (missing.length > 0)
      return { objection: `There is no ${someOf(missing, 4)}. Answer again, citing only places that exist.` };
    if (found.length > 0) return { status: "answered" };
    const [read] = work.inPlay;
    if (!read) return { objection: "Open the code before you answer, and cite it." };
    return { objection: `Answer again, and cite the code, such as ${read}.`, ifInsisted: "answered" };
  },
};

/** What a sub-agent does. It can only read, and has no helpers of its own. */
export const errand: Route = {
  ...explain,
  instructions:
    "Answer the question from the code: open it first, and do not guess. Then write done and the answer in three sentences at most, citing each place as path::Name.",
  allows: (_verb, { purpose }) => purpose === "navigate" || purpose === "end",
};
