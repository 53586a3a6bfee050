import { masked, type Prompt } from "../context/window.js";
import { costOfCall, type Meter } from "../memory/cost.js";
import { type ChatRequest, type Model, type Reply, WindowOverflow } from "../model/model.js";
import type { RunEvent } from "./events.js";

/** The part of a run that it takes to ask the model something. */
export interface Asker {
  model: Model;
  meter?: Meter;
  signal?: AbortSignal;
  emit(event: RunEvent): void;
}

export interface Request extends Prompt, Pick<ChatRequest, "knownTools" | "temperature" | "seed" | "thinking"> {
  /** Ends the reply once what has been written is all that is of use. */
  isComplete?(written: string): boolean;
}

/** The one way to a chat reply: measured, shown, logged and counted. Undefined if the request does not fit the window. */
export async function consult({ model, meter, signal, emit }: Asker, request: Request): Promise<Reply | undefined> {
  const { sections, replyTokens, isComplete, startsEpisode, ...rest } = request;
  const messages = request.messages.map(masked);
  const tokens = await model.countTokens(messages, request.tools);
  if (tokens + replyTokens.least > model.window) return undefined;
  emit({ type: "prompt", messages, tools: request.tools, tokens, window: model.window, sections });

  let written = "";
  try {
    const reply = await model.chat({
      ...{ ...rest, messages, signal },
      maxTokens: Math.min(model.window - tokens, replyTokens.most),
      onReasoning: (text) => emit({ type: "reasoning", text }),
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
    const isFirst = startsEpisode ?? !messages.some(({ role }) => role === "assistant");
    meter?.add(costOfCall(reply.usage, sections));
    meter?.add(isFirst ? { episodes: 1 } : { laterPromptTokens: promptTokens, laterCachedTokens: cachedTokens });
    emit({ type: "reply", ...reply });
    return reply;
  } catch (error) {
    if (error instanceof WindowOverflow) return undefined;
    throw error;
  }
}
