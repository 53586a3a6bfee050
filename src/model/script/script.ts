import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { KeyholeError, messageOf } from "../../errors.js";
import { DEFAULT_WINDOW, type OpenBackend, type Prompt, wholeCall } from "../backend.js";
import { estimateTokens } from "../estimate.js";
import { textOf } from "../messages.js";
import { UNKNOWN } from "../profiles/profiles.js";

/** Arguments that are given as a string are passed on as they are, so that a script can hold a malformed call. */
const callSchema = z.strictObject({
  name: z.string(),
  arguments: z
    .union([z.string(), z.record(z.string(), z.unknown()).transform((given) => JSON.stringify(given))])
    .default("{}"),
});

const entrySchema = z.preprocess(
  (entry) => (typeof entry === "string" ? { reply: entry } : entry),
  z.strictObject({
    reply: z.string().default(""),
    reasoning: z.string().default(""),
    calls: z.array(callSchema).default([]),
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
    profile: UNKNOWN,
    supportsTools: unused.some(({ calls }) => calls.length > 0),
    count: async (prompt) => countPrompt(prompt),
    async *generate({ messages, maxTokens, signal }) {
      const prompt = messages.map(({ content }) => content).join("\n");
      const entry = unused.find(({ when }) => prompt.includes(when));
      if (!entry) throw new KeyholeError("model", `The script ${name} has no reply left for this prompt; add one.`);
      if (entry.delayMs > 0) await sleep(entry.delayMs, undefined, { signal });
      unused.splice(unused.indexOf(entry), 1);
      if (entry.reasoning) yield { type: "reasoning", text: entry.reasoning };
      let written = entry.reasoning;
      const fits = (text: string) => {
        written += text;
        return estimateTokens(written) <= maxTokens;
      };
      for (const line of entry.reply.split(/(?<=\n)/)) {
        if (!fits(line)) return yield { type: "finish", finish: "length" };
        yield { type: "text", text: line };
      }
      for (const [index, call] of entry.calls.entries()) {
        const isWhole = fits(call.arguments);
        yield* wholeCall(index, call.name, isWhole ? call.arguments : "");
        if (!isWhole) return yield { type: "finish", finish: "length" };
      }
      yield { type: "finish", finish: entry.finish };
    },
  };
};

function countPrompt({ messages, tools }: Prompt): number {
  const offered = tools ? estimateTokens(JSON.stringify(tools)) : 0;
  return messages.reduce((sum, message) => sum + estimateTokens(textOf(message)) + TOKENS_PER_MESSAGE, offered);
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
