import { type Action, TAKES } from "../action.js";
import { entryAbout, symbolsInPlay } from "../knowledge.js";

const keeping = (kind: "note" | "decision", usage: string): Action => ({
  usage,
  purpose: "remember",
  argument: TAKES.text,
  perform: ({ run, state }, { argument }) => ({
    text: "Kept.",
    learned: [entryAbout(run, kind, argument, symbolsInPlay(run, state.work))],
  }),
});

export const note = keeping("note", "note TEXT - a fact to keep");
export const decision = keeping("decision", "decision TEXT - binds later steps");
