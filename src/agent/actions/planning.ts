import { KeyholeError } from "../../errors.js";
import { type Action, TAKES } from "../action.js";
import { entryAbout } from "../knowledge.js";

const LIST_MARK = /^\s*(\d+[.):]|[-*])\s+/;

export const plan: Action = {
  usage: "plan - for a long task: then numbered steps, each naming its code",
  purpose: "remember",
  argument: TAKES.anything,
  perform(_turn, { argument, body }) {
    // An indented line belongs to the step above it.
    const lines = [...argument.split(/\s+(?=\d+[.)] )/), ...body.replace(/\n {2,}(?:[-*] )?/g, " ").split("\n")];
    const items = lines.map((line) => line.replace(LIST_MARK, "").trim()).filter((line) => line !== "");
    if (items.length === 0) throw new KeyholeError("input", "The plan has no steps. Number them, one to a line.");
    return { text: "", plan: items };
  },
};

export const todo: Action = {
  usage: "todo TEXT",
  purpose: "remember",
  argument: TAKES.text,
  perform: ({ run }, { argument }) => ({
    text: "Added.",
    todos: [{ text: argument }],
    learned: [entryAbout(run, "todo", argument)],
  }),
};

export const tick: Action = {
  usage: "tick STEP_NUMBER",
  purpose: "remember",
  argument: /^\d+$/,
  perform({ state: { work } }, { argument }) {
    const at = Number(argument) - 1;
    if (!work.items[at]) throw new KeyholeError("input", `The plan has no step ${argument}.`);
    return at === work.current ? { text: "", claim: "" } : { text: "Ticked.", ticks: [at] };
  },
};
