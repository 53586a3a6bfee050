import { type Action, TAKES } from "../action.js";

export const done: Action = {
  usage: "done SUMMARY - when finished",
  purpose: "end",
  argument: TAKES.anything,
  perform: (_turn, { argument, body }) => ({ text: "", claim: `${argument}\n${body}`.trim() }),
};
