import { blankSecrets, redact } from "../secrets.js";
import type { Settings } from "../settings/schema.js";
import { type Backend, type Prompt, ServerOverflow } from "./backend.js";
import { createCounter } from "./counter.js";
import { newCallId, sendable } from "./messages.js";
import {
  type ChatRequest,
  type Message,
  type Model,
  type ModelHost,
  type Reply,
  ToolsUnsupported,
  WindowOverflow,
} from "./model.js";
import { createPatience } from "./patience.js";
import { chooseSampling, chooseThinking, thinkingBudget } from "./sampling.js";
import { createListener, type Listener, readStream, withPace } from "./stream.js";
import { improvisedCalls, talksPastCalls } from "./syntax/improvised.js";

type Wording = Pick<ChatRequest, "messages" | "tools" | "thinking">;

/** Makes a `Model` of a backend. Every promise in that contract that does not depend on the backend is kept here. */
export function supervise(backend: Backend, settings: Settings, host: ModelHost): Model {
  const patiently = createPatience(settings.modelTimeout, host);
  const counter = createCounter();
  const { id, baseUrl, parameters, profile, scorer, count } = backend;
  let { window, supportsTools } = backend;
  let lastCounted: { prompt: string; tokens: number } | undefined;
  /** A model that has shown that it knows how to call means JSON in its prose as prose. */
  let knowsHowToCall = false;

  function promptOf({ messages, tools, thinking }: Wording): Prompt {
    return {
      messages: sendable(messages, profile),
      tools: tools?.length ? tools : undefined,
      ...chooseThinking(profile, thinking ?? settings.thinking),
    };
  }

  async function measure(prompt: Prompt, signal?: AbortSignal): Promise<number> {
    if (!count) return counter.count(prompt);
    // A prompt is mostly counted by the caller just before it is sent.
    const key = JSON.stringify(prompt);
    if (lastCounted?.prompt === key) return lastCounted.tokens;
    const tokens = await patiently((inner) => count(prompt, inner), signal);
    lastCounted = { prompt: key, tokens };
    return tokens;
  }

  async function ask(request: ChatRequest, show: Listener): Promise<Reply> {
    const prompt = promptOf(request);
    const size = await measure(prompt, request.signal);
    if (size >= window) throw new WindowOverflow(`The prompt takes ${size} tokens of a window of ${window}.`);
    const maxTokens = Math.max(1, Math.min(request.maxTokens, window - size));
    const generation = {
      ...prompt,
      ...chooseSampling(settings, request, profile, prompt),
      maxTokens,
      thinkingBudget: prompt.thinking ? thinkingBudget(settings.thinking, maxTokens) : undefined,
    };
    const known = [...(request.tools ?? []), ...(request.knownTools ?? [])];
    const tools = known.length > 0 ? known : undefined;
    const showUntilCalled: Listener = (sofar) =>
      show(sofar) ?? (tools && !knowsHowToCall && talksPastCalls(sofar.text, tools) ? "stop" : undefined);
    const streamed = await patiently((signal, heard) => {
      show({ text: "", reasoning: "" });
      const onRead = (done: number, total: number) => {
        heard();
        host.emit({ type: "reading", done, total });
      };
      const chunks = withPace(backend.generate({ ...generation, signal, onRead }), host);
      return readStream(chunks, { show: showUntilCalled, heard, window, maxTokens, tools });
    }, request.signal);

    const reported = streamed.usage.promptTokens;
    if (reported) learnSize(prompt, size, reported);
    knowsHowToCall ||= streamed.calls.length > 0 && !profile.dropsCallTags;
    const mayImprovise = tools && !knowsHowToCall && streamed.calls.length === 0 && streamed.malformed === undefined;
    const improvised = mayImprovise ? improvisedCalls(streamed.text, tools) : undefined;
    const reply = { ...streamed, ...improvised };
    if (improvised?.calls.length) show(reply);
    return {
      ...reply,
      calls: reply.calls.map((call) => ({ id: newCallId(), ...call })),
      usage: { cachedTokens: 0, ...reply.usage, promptTokens: reported || size },
    };
  }

  async function answer(request: ChatRequest): Promise<Reply> {
    const show = createListener(request);
    const first = await ask(request, show);
    const hasAnswered = first.text.trim() !== "" || first.calls.length > 0 || first.malformed !== undefined;
    if (hasAnswered || first.reasoning.trim() === "") return first;
    host.emit({
      type: "notice",
      text: "The model spent its whole reply on reasoning; asking again with thinking off.",
    });
    // Unless it was a switch that turned thinking on, only words are left.
    const hasSwitch = promptOf(request).thinking === true && chooseThinking(profile, false).thinking === false;
    const messages = hasSwitch ? request.messages : withPlea(request.messages);
    const second = await ask({ ...request, messages, thinking: false }, show);
    // The prompt is counted once, so that prompt tokens still measure the window.
    const completionTokens = first.usage.completionTokens + second.usage.completionTokens;
    return { ...second, usage: { ...first.usage, completionTokens } };
  }

  function learnSize(prompt: Prompt, counted: number, reported: number): void {
    if (counter.wasCut(prompt, reported, count ? counted : undefined)) {
      // Some servers keep only half of what they could hold, so the report is a floor for their window.
      const limit = Math.max(reported, Math.floor(window / 2));
      throw new ServerOverflow(`The server read only ${reported} tokens of a prompt of about ${counted}.`, limit);
    }
    if (!count) counter.learn(prompt, reported);
  }

  function learnWindow({ limit }: ServerOverflow): void {
    if (limit === undefined || limit >= window) {
      counter.distrust();
      return;
    }
    window = limit;
    host.emit({ type: "notice", text: `The server holds less than expected, so the window is now ${limit} tokens.` });
  }

  return {
    id,
    baseUrl,
    isConcurrent: baseUrl !== undefined && !backend.takesTurns,
    parameters,
    scorer: scorer && {
      score: (prefix, text, signal) => scorer.score(redact(prefix), blankSecrets(text), signal),
      finishLine: (prefix, maxTokens, signal) => scorer.finishLine(redact(prefix), maxTokens, signal),
    },
    get window() {
      return window;
    },
    get supportsTools() {
      return supportsTools;
    },
    replaysReasoning: profile.replaysReasoning,
    countTokens: (messages, tools) => measure(promptOf({ messages, tools })),
    async chat(request) {
      try {
        return await answer(request);
      } catch (error) {
        if (error instanceof ServerOverflow) learnWindow(error);
        if (error instanceof ToolsUnsupported) supportsTools = false;
        throw error;
      }
    },
    close: async () => backend.close?.(),
  };
}

function withPlea(messages: Message[]): Message[] {
  const plea = "\n\nAnswer at once, without reasoning. /no_think";
  return messages.map((message) =>
    message === messages.at(-1) ? { ...message, content: message.content + plea } : message,
  );
}
