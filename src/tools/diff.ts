import { z } from "zod";
import { formatPatch } from "../edit/patch.js";
import { presentChanges } from "../memory/journal.js";
import { defineTool, TAKES } from "./tool.js";

export const diff = defineTool({
  name: "diff",
  description: "Show what you have changed",
  schema: z.object({}),
  effect: "looks",
  verbs: { diff: { usage: "diff", takes: TAKES.nothing, read: () => ({}) } },
  action: () => ["diff"],
  run: (_, { memory, runId }) => ({
    text:
      formatPatch(presentChanges(memory, runId)).replace(/^(diff --git|---) .*\n/gm, "") ||
      "You have changed nothing for this task. `git diff` shows earlier work.",
  }),
});
