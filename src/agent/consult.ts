import { costOfCall, type Meter } from "../memory/cost.js";
import { estimateTokens } from "../model/estimate.js";
import { type Message, type Model, type Reply, WindowOverflow } from "../model/model.js";
import { redact } from "../secrets.js";
import type { RunEvent } from "./events.js";
import type { Sections } from "./records.js";

/** The part of a run that it takes to ask the model something. */
export interface Asker {
  model: Model;
  meter?: Meter;
  signal?: AbortSignal;
  emit(event: RunEvent): void;
}

export interface Request {
  messages: Message[];
  sections: Sections;
  /** The room that the reply needs, and the most that it may take. */
  replyTokens: { least: number; most: number };
  temperature: number;
  seed?: number;
  /** Ends the reply once what has been written is all that is of use. */
  isComplete?(written: string): boolean;
}

/** The one way to a chat reply: measured, shown, logged and counted. Undefined if the request does not fit the window. */
export async function consult({ model, meter, signal, emit }: Asker, request: Request): Promise<Reply | undefined> {
  const { sections, replyTokens, temperature, seed, isComplete } = request;
  const messages = request.messages.map((message) => ({ ...message, content: redact(message.content) }));
  const tokens = await model.countTokens(messages);
  if (tokens + replyTokens.least > model.window) return undefined;
  emit({ type: "prompt", messages, tokens, window: model.window, sections });

  let written = "";
  try {
    const reply = await model.chat({
      messages,
      maxTokens: Math.min(model.window - tokens, replyTokens.most),
      temperature,
      seed,
      signal,
      onRestart() {
        written = "";
        emit({ type: "text", text: "\n" });
      },
      onText(text) {
        emit({ type: "text", text });
        written += text;
        return isComplete?.(written) ? "stop" : undefined;
      },
    });
    const { promptTokens, cachedTokens } = reply.usage;
    const goesOn = messages.some(({ role }) => role === "assistant");
    meter?.add(costOfCall(reply.usage, sections));
    meter?.add(goesOn ? { laterPromptTokens: promptTokens, laterCachedTokens: cachedTokens } : { episodes: 1 });
    emit({ type: "reply", ...reply });
    return reply;
  } catch (error) {
    if (error instanceof WindowOverflow) return undefined;
    throw error;
  }
}

export function measure(texts: Record<string, string | undefined>): Sections {
  return Object.fromEntries(
    Object.entries(texts).flatMap(([name, text]) => (text ? [[name, estimateTokens(text)]] : [])),
  );
}
