import { addUp } from "../../memory/cost.js";
import type { Message } from "../../model/model.js";
import { measure } from "../consult.js";
import type { Ending, Sections } from "../records.js";
import type { RunState } from "../state.js";
import type { ResultOf } from "../steps.js";
import { paragraphs } from "../wording.js";
import { firstOpen, type Plan, replanned, updatedItems } from "./plan.js";
import type { Handoff, ModelResult, Orphan, Seen } from "./steps.js";

/** One append-only conversation, without the instructions that open every one. */
export interface Episode {
  messages: Message[];
  sections: Sections;
}

/** What is known of the work at hand: one item of the plan or, with no plan, the task. */
interface Effort {
  /** The code that was read or changed, latest first. */
  inPlay: string[];
  seen: Seen;
  /** The hashes of the useful actions since the last edit. Another like them is not useful. */
  useful: string[];
  /** Replies in a row that held no action, and that held no useful one. */
  unusable: number;
  idle: number;
  /** What the harness has had against the model's word that it is done. */
  objections: string[];
}

/** Where a run stands while the model leads. */
export interface Work extends Plan, Effort {
  episode?: Episode;
  /** A reply that has not been acted on, a plan that has not been approved, and a claim that has not been tested. */
  reply?: ResultOf<"explore">["reply"];
  proposed?: string[];
  claim?: string;
  /** What the next prompt has to say, in this episode or the next. */
  results: string;
  /** The code that those results show. */
  shown: string[];
  /** The symbol that was ranked first when the episode began. */
  best?: string;
  isFull: boolean;
  /** The actions since the last handoff. */
  log: string[];
  history: Handoff[];
  orphans: Orphan[];
  /** A skill that was asked for holds for the rest of the run. */
  skills: string[];
  hasEdited: boolean;
  answer?: string;
  ending?: Ending;
}

const MOST_IN_PLAY = 8;
const NEW_EFFORT: Effort = { inPlay: [], seen: {}, useful: [], unusable: 0, idle: 0, objections: [] };
const BETWEEN_EPISODES = { episode: undefined, isFull: false, log: [] };

export const NO_WORK: Work = {
  ...NEW_EFFORT,
  ...BETWEEN_EPISODES,
  items: [],
  mark: 0,
  results: "",
  shown: [],
  history: [],
  orphans: [],
  skills: [],
  hasEdited: false,
};

/** The work of a run that goes on after it gave up, or with a changed task. */
export function reopened(work: Work): Work {
  if (work.ending === "failed") return { ...NO_WORK, mark: work.mark };
  const forgotten = { reply: undefined, proposed: undefined, claim: undefined, ending: undefined };
  return { ...work, ...NEW_EFFORT, ...forgotten, inPlay: work.inPlay, isFull: work.episode !== undefined };
}

/** The episode with the results that it has yet to be sent. */
export function withResults({ messages, sections }: Episode, results: string): Episode {
  return {
    messages: [...messages, { role: "user", content: results }],
    sections: addUp(sections, measure({ results })),
  };
}

export function startEpisode({ text, sections }: { text: string; sections: Sections }): Episode {
  return { messages: [{ role: "user", content: text }], sections };
}

export function learnFromModel({ work, tests }: RunState, result: ModelResult): Partial<RunState> {
  return { work: { ...work, ...change(work, result) }, tests: (result.move === "prove" && result.tests) || tests };
}

function change(work: Work, result: ModelResult): Partial<Work> {
  switch (result.move) {
    case "explore":
      return afterExploring(work, result);
    case "act":
      return afterActing(work, result);
    case "review": {
      const items = replanned(work, result.items);
      if (work.current !== undefined) return { items, proposed: undefined };
      return { items, proposed: undefined, current: firstOpen(items), claim: undefined, inPlay: [], isFull: true };
    }
    case "verify":
      return afterVerifying(work, result);
    case "handOff":
      return { ...BETWEEN_EPISODES, history: [...work.history, result.handoff] };
    case "prove":
      return "status" in result.verdict
        ? { ending: result.verdict.status, answer: work.claim || undefined, claim: undefined }
        : objecting(work, result.verdict.objection);
    case "conclude":
      return { ending: result.status, ...(result.tookBack && afterTakingBack(work)) };
  }
}

function afterExploring(work: Work, { brief, reply }: ResultOf<"explore">): Partial<Work> {
  const sent = brief ? startEpisode(brief) : work.episode && withResults(work.episode, work.results);
  if (!reply || !sent) return { isFull: true };
  const episode: Episode = {
    messages: [...sent.messages, { role: "assistant", content: reply.text }],
    sections: addUp(sent.sections, measure({ replies: reply.text })),
  };
  return {
    episode,
    reply,
    results: "",
    shown: [],
    best: brief ? brief.best : work.best,
    seen: { ...work.seen, ...brief?.seen },
  };
}

function afterActing(work: Work, acted: ResultOf<"act">): Partial<Work> {
  const { results, log, useful, opened = [], edited = [], orphans = [] } = acted;
  return {
    results,
    reply: undefined,
    proposed: acted.plan,
    claim: acted.claim,
    items: updatedItems(work, acted),
    log: [...work.log, ...log],
    shown: opened,
    inPlay: [...new Set([...opened, ...edited, ...work.inPlay])].slice(0, MOST_IN_PLAY),
    seen: { ...work.seen, ...acted.seen },
    useful: edited.length > 0 ? useful : [...work.useful, ...useful],
    unusable: log.length > 0 ? 0 : work.unusable + 1,
    idle: useful.length > 0 ? 0 : work.idle + 1,
    orphans: [...work.orphans, ...orphans],
    skills: [...new Set([...(acted.skills ?? []), ...work.skills])],
    hasEdited: work.hasEdited || edited.length > 0,
  };
}

function afterVerifying(work: Work, { results, finished }: ResultOf<"verify">): Partial<Work> {
  if (!finished) return objecting(work, results);
  const items = work.items.map((item, at) => (at === work.current ? { ...item, isDone: true } : item));
  const current = firstOpen(items);
  return {
    ...{ ...NEW_EFFORT, ...BETWEEN_EPISODES, items, current, results, shown: [], mark: finished.mark },
    history: [...work.history, finished.handoff],
    // The claim to have finished the last item is the claim to have finished the task.
    claim: current === undefined ? work.claim : undefined,
  };
}

function objecting(work: Work, objection: string): Partial<Work> {
  return {
    claim: undefined,
    objections: [...work.objections, objection],
    results: paragraphs(work.results, objection),
  };
}

function afterTakingBack({ items, mark }: Work): Partial<Work> {
  return {
    ...BETWEEN_EPISODES,
    items: items.filter((item) => item.isDone || !item.places || item.mark !== mark),
    results: "The edits for this step were taken back. Start it again.",
  };
}
