import { z } from "zod";
import { keptPaths } from "../memory/journal.js";
import { defineTool, TAKES } from "./tool.js";

export const repair = defineTool({
  name: "repair",
  description: "Search for a small fix to the failing tests",
  schema: z.object({}),
  effect: "changes",
  // A model is told of it when it stalls.
  verbs: { repair: { takes: TAKES.nothing, read: () => ({}) } },
  action: () => ["repair"],
  async run(_, { repair, memory, runId }) {
    const { isChanged, summary } = await repair();
    return { text: summary, changed: isChanged ? keptPaths(memory, runId) : undefined };
  },
});
