import { randomUUID } from "node:crypto";
import type { ChatRequest, Message, Model, ToolDefinition } from "./model.js";

const LOOKUP: ToolDefinition = {
  name: "lookup",
  description: "Looks a word up in the project's glossary.",
  parameters: {
    type: "object",
    properties: { word: { type: "string", description: "The word." } },
    required: ["word"],
  },
};

const AS_TEXT = "To look a word up in the project's glossary, reply with only this line, and wait:\nlookup WORD";
const QUESTION = 'What does the glossary say about the word "keyhole"?';
const RESULT = "keyhole: a small opening in a door, through which a whole room can be seen.";

/** A template may change how the last reply was opened, so the cache need not hold all of the prompt. */
const HELD_SHARE = 0.9;

export interface SmokeTest {
  /** The first reply's text, if it held no call. Then there was no follow-up. */
  instead?: string;
  /** In tokens a second. Undefined where the server's timing does not show it. */
  reads?: number;
  writes?: number;
  cache?: "held" | "lost" | "seemingly held" | "seemingly lost";
}

/** Has the model make one call, natively or in a line of text, and answer from its result. */
export async function smokeTest(model: Model, isNative: boolean, signal?: AbortSignal): Promise<SmokeTest> {
  const offer = isNative ? { tools: [LOOKUP] } : { knownTools: [LOOKUP] };
  const ask = (messages: Message[]) => timed(model, { messages, ...offer, maxTokens: 400, thinking: false, signal });
  // A prompt that the server still holds from the last test would show nothing.
  const system = `This is test ${randomUUID().slice(0, 8)}. ${isNative ? "Use your tools." : AS_TEXT}`;
  const opening: Message[] = [
    { role: "system", content: system },
    { role: "user", content: QUESTION },
  ];

  const first = await ask(opening);
  const { text, calls } = first;
  if (calls.length === 0 && !/^\W*lookup\W+keyhole/im.test(text)) return { instead: text.trim() };
  const exchange: Message[] =
    isNative && calls.length > 0
      ? [
          { role: "assistant", content: text, calls },
          ...calls.map(({ id, name }) => ({ role: "tool" as const, callId: id, name, content: RESULT })),
        ]
      : [
          { role: "assistant", content: text || "lookup keyhole" },
          { role: "user", content: RESULT },
        ];
  const second = await ask([...opening, ...exchange]);

  // Some servers send a call only once it is whole, so writing is timed on the answer.
  const writes = second.pieces > 1 ? rate(second.usage.completionTokens, second.seconds - second.silence) : undefined;
  const readingSeconds =
    first.pieces > 0 || !writes ? first.silence : first.seconds - first.usage.completionTokens / writes;
  const reads = rate(first.usage.promptTokens - first.usage.cachedTokens, readingSeconds);
  const { promptTokens, cachedTokens } = second.usage;
  if (cachedTokens > 0)
    return { reads, writes, cache: cachedTokens >= first.usage.promptTokens * HELD_SHARE ? "held" : "lost" };
  // Not every server reports what it had cached.
  const wasQuick = reads !== undefined && second.silence < promptTokens / reads / 2;
  return { reads, writes, cache: wasQuick ? "seemingly held" : "seemingly lost" };
}

/** The reply, with the seconds to its first word and to its end, and how many pieces its words came in. */
async function timed(model: Model, request: ChatRequest) {
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  const arrivals: number[] = [];
  const note = () => void arrivals.push(elapsed());
  const reply = await model.chat({ ...request, onText: note, onReasoning: note });
  const seconds = elapsed();
  return { ...reply, seconds, silence: arrivals[0] ?? seconds, pieces: arrivals.length };
}

function rate(tokens: number, seconds: number): number | undefined {
  return tokens > 0 && seconds > 0 ? tokens / seconds : undefined;
}
