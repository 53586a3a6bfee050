import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { KeyholeError, messageOf } from "../../errors.js";
import { DEFAULT_WINDOW, type OpenBackend } from "../backend.js";
import { estimateTokens } from "../estimate.js";
import type { Message } from "../model.js";

const entrySchema = z.preprocess(
  (entry) => (typeof entry === "string" ? { reply: entry } : entry),
  z.strictObject({
    reply: z.string(),
    when: z.string().default(""),
    finish: z.enum(["stop", "length"]).default("stop"),
    delayMs: z.number().nonnegative().default(0),
  }),
);

/** What ChatML adds to each message. */
const TOKENS_PER_MESSAGE = 5;

/** Replies from a file, for tests and replays. Each call takes the first unused entry that matches its prompt. */
export const open: OpenBackend = async (name, settings) => {
  const path = resolve(name);
  const unused = await readScript(path);
  return {
    id: `script/${path}`,
    window: settings.window ?? DEFAULT_WINDOW,
    count: async (messages) => countPrompt(messages),
    async *generate({ messages, maxTokens, signal }) {
      const prompt = messages.map(({ content }) => content).join("\n");
      const entry = unused.find(({ when }) => prompt.includes(when));
      if (!entry) throw new KeyholeError("model", `The script ${name} has no reply left for this prompt; add one.`);
      if (entry.delayMs > 0) await sleep(entry.delayMs, undefined, { signal });
      unused.splice(unused.indexOf(entry), 1);
      let text = "";
      for (const line of entry.reply.split(/(?<=\n)/)) {
        text += line;
        if (estimateTokens(text) > maxTokens) return yield { type: "finish", finish: "length" };
        yield { type: "text", text: line };
      }
      yield { type: "finish", finish: entry.finish };
    },
  };
};

function countPrompt(messages: Message[]): number {
  return messages.reduce((sum, { content }) => sum + estimateTokens(content) + TOKENS_PER_MESSAGE, 0);
}

async function readScript(path: string) {
  try {
    const text = (await readFile(path, "utf8")).trim();
    const lines = text.split("\n").filter((line) => line.trim() !== "");
    return z.array(entrySchema).parse(JSON.parse(text.startsWith("[") ? text : `[${lines.join(",")}]`));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const reason = issue ? `entry ${Number(issue.path[0]) + 1}: ${issue.message}` : messageOf(error);
    const advice = "give a JSON array of replies, or one JSON reply a line";
    throw new KeyholeError("input", `The script ${path} cannot be read (${reason}); ${advice}.`, { cause: error });
  }
}
