import { z } from "zod";
import { defineTool, TAKES } from "./tool.js";

export const ask = defineTool({
  name: "ask",
  description: "Have a helper read the code and answer briefly",
  schema: z.object({ question: z.string().min(1) }),
  effect: "other",
  needs: "sub-agents",
  verbs: {
    ask: {
      usage: "ask QUESTION - a helper reads the code and answers briefly",
      takes: TAKES.text,
      read: (question) => ({ question }),
    },
  },
  action: ({ question }) => ["ask", question],
  run: async ({ question }, { delegate }) => ({ text: await delegate(question) }),
});
