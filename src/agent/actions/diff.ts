import { formatPatch } from "../../edit/patch.js";
import { keptChanges } from "../../memory/journal.js";
import { type Action, TAKES } from "../action.js";

export const diff: Action = {
  usage: "diff",
  purpose: "check",
  argument: TAKES.nothing,
  perform: ({ run, onTrial }) => ({
    text:
      formatPatch([...keptChanges(run.memory, run.id), ...onTrial]).replace(/^(diff --git|---) .*\n/gm, "") ||
      "Nothing has changed.",
  }),
};
