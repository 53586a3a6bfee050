import { z } from "zod";
import { defineTool, TAKES } from "./tool.js";

const NOBODY = "Nobody can answer. Choose what seems best, and say what you assumed.";

export const askUser = defineTool({
  name: "ask_user",
  description: "Ask the user a question",
  schema: z.object({ question: z.string().min(1) }),
  effect: "other",
  verbs: { ask_user: { usage: "ask_user QUESTION", takes: TAKES.text, read: (question) => ({ question }) } },
  action: ({ question }) => ["ask_user", question],
  run: async ({ question }, { askUser }) => ({ text: (await askUser?.(question))?.trim() || NOBODY }),
});
