import { type ChatRequest, Ollama, type Message as WireMessage } from "ollama/browser";
import { z } from "zod";
import { type Chunk, capWindow, DEFAULT_WINDOW, type Generation, type OpenBackend, wholeCall } from "../backend.js";
import { asFunctions } from "../messages.js";
import type { Message } from "../model.js";
import { createPatience } from "../patience.js";
import { connect, Garbled, type Server } from "../server.js";
import { ollamaAddress } from "./address.js";
import { describeModel, loadedWindow } from "./inspect.js";

const callSchema = z.object({ function: z.object({ name: z.string(), arguments: z.unknown().optional() }) });

/** Ollama leaves out every count that is zero. */
const partSchema = z.object({
  message: z
    .object({
      content: z.string().optional(),
      thinking: z.string().optional(),
      tool_calls: z.array(callSchema).nullish(),
    })
    .optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  prompt_eval_cached_count: z.number().default(0),
  eval_count: z.number().optional(),
});

/** After about this many identical tokens Ollama ends the stream, with neither `done` nor an error. */
const REPEAT_LIMIT = 30;

/** Ollama's native API, since its `/v1` can neither set the window nor turn truncation off. */
export const open: OpenBackend = async (name, settings, host) => {
  const server = connect(settings.baseUrl ?? ollamaAddress(), settings.apiKey);
  const patiently = createPatience(settings.modelTimeout, host);
  const { canThink, trainedWindow, ...facts } = await patiently((signal) => describeModel(server, name, signal));
  const loaded = () => patiently((signal) => loadedWindow(server, name, signal));

  // A change in any of these, or in the window, reloads the model, so every call carries the same ones.
  const constant = { model: name, truncate: false, shift: false };
  // Given no window, Ollama takes the Modelfile's, its own setting, or what the GPU's memory allows.
  const wanted = settings.window ?? (await loaded());
  const asked = wanted && Math.min(wanted, trainedWindow);
  const warmUp = { ...constant, options: { num_ctx: asked }, messages: [], stream: false };
  await patiently((signal) => server.json("/api/chat", z.unknown().default(null), { body: warmUp, signal }));
  const size = Math.min((await loaded()) ?? asked ?? DEFAULT_WINDOW, asked ?? trainedWindow);

  return {
    id: `ollama/${name}`,
    baseUrl: server.root,
    window: capWindow(settings.window, size, host),
    ...facts,
    generate(generation: Generation) {
      const { maxTokens, temperature, topP, topK, minP, presencePenalty, seed, thinking, effort, signal } = generation;
      const sampling = { temperature, top_p: topP, top_k: topK, min_p: minP, presence_penalty: presencePenalty, seed };
      const request = {
        ...constant,
        messages: generation.messages.map(wireMessage),
        tools: asFunctions(generation.tools),
        // A model that cannot think refuses anything but `false`.
        think: canThink && (effort ?? thinking),
        options: { num_ctx: asked ?? size, num_predict: maxTokens, ...sampling },
      };
      return stream(server, request, signal);
    },
  };
};

function wireMessage(message: Message): WireMessage & { tool_call_id?: string } {
  const { role, content } = message;
  if (message.role === "tool") return { role, content, tool_name: message.name, tool_call_id: message.callId };
  if (message.role !== "assistant") return message;
  const calls = message.calls?.map(({ id, name, arguments: json }) => ({
    id,
    function: { name, arguments: JSON.parse(json) },
  }));
  return { role, content, thinking: message.reasoning, tool_calls: calls };
}

async function* stream(server: Server, request: ChatRequest, signal: AbortSignal): AsyncIterable<Chunk> {
  // The client's own abort works only once the reply has begun, and a reply that we leave must stop being written.
  const left = new AbortController();
  const both = AbortSignal.any([signal, left.signal]);
  const client = new Ollama({ host: server.root, fetch: (url, init) => server.fetch(url, { ...init, signal: both }) });
  let last = { text: "", times: 0 };
  let calls = 0;
  try {
    for await (const raw of await client.chat({ ...request, stream: true })) {
      const part = partSchema.parse(raw);
      const { content = "", thinking = "" } = part.message ?? {};
      const text = (content + thinking).trim();
      last = { text, times: text === last.text ? last.times + 1 : 1 };
      if (thinking) yield { type: "reasoning", text: thinking };
      if (content) yield { type: "text", text: content };
      for (const { function: call } of part.message?.tool_calls ?? [])
        yield* wholeCall(calls++, call.name, JSON.stringify(call.arguments ?? {}));
      if (!part.done) continue;
      const usage = { promptTokens: part.prompt_eval_count, completionTokens: part.eval_count };
      yield { type: "usage", usage: { ...usage, cachedTokens: part.prompt_eval_cached_count } };
      yield { type: "finish", finish: part.done_reason === "length" ? "length" : "stop" };
    }
  } catch (error) {
    const explained = server.explain(error);
    if (explained instanceof Garbled) {
      yield { type: "malformed", reason: explained.reason };
      yield { type: "finish", finish: "stop" };
    } else if (signal.aborted || last.times < REPEAT_LIMIT) throw explained;
    else yield { type: "finish", finish: "length" };
  } finally {
    left.abort();
  }
}
