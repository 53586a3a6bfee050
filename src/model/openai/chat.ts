import OpenAI from "openai";
import type { Backend, Generation } from "../backend.js";
import type { Profile } from "../profiles/profile.js";
import { Garbled, Refusal } from "../server.js";
import { chunksOf, partSchema } from "./chunks.js";
import type { Dialect, Target } from "./dialect.js";
import { promptFields, type ReasoningField } from "./messages.js";

/** The longest that a timer can run. The deadline that counts is in `patience.ts`. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** How a server names a field that it refuses, where that is not by the field's own name. */
const COMPLAINTS: Record<string, RegExp> = {
  // vLLM, for Mistral's tokenizers.
  chat_template_kwargs: /chat_template/,
  // OpenAI's reasoning models want the newer name, which Mistral refuses.
  max_tokens: /max_completion_tokens/,
  // vLLM, when it was started without a parser for reasoning.
  thinking_token_budget: /thinking_token_budget|reasoning[_-]config/,
  reasoning: /\breasoning(_content)?\b/,
};

export function createChat(target: Target, baseURL: string, dialect: Dialect, profile: Profile): Backend["generate"] {
  const { server, model } = target;
  // The key is added by `server.fetch`. The nulls keep the user's OpenAI account out of requests to other servers.
  const account = { apiKey: "none", organization: null, project: null, logLevel: "off" } as const;
  const client = new OpenAI({ ...account, baseURL, fetch: server.fetch, maxRetries: 0, timeout: NO_TIMEOUT });
  const refused = new Set<string>();
  /** A server reads reasoning from the field in which it writes it. */
  let reasoningField: ReasoningField = dialect.reasoningField ?? "reasoning_content";

  async function start(generation: Generation): Promise<AsyncIterable<unknown>> {
    const { maxTokens, temperature, topP, topK, minP, presencePenalty, seed, effort, signal } = generation;
    const field = refused.has("reasoning") ? undefined : reasoningField;
    const { messages, tools, ...forTemplate } = promptFields(generation, profile, field);
    const offered = {
      [refused.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxTokens,
      temperature,
      top_p: topP,
      top_k: topK,
      min_p: minP,
      presence_penalty: presencePenalty,
      seed,
      reasoning_effort: effort && profile.efforts?.[effort],
      stream_options: { include_usage: true },
      ...forTemplate,
      ...dialect.fields?.(generation),
    };
    const optional = Object.entries(offered).filter(([name, value]) => value !== undefined && !refused.has(name));
    try {
      const body = { model, messages, tools, ...Object.fromEntries(optional) };
      return await client.chat.completions.create({ ...body, stream: true }, { signal });
    } catch (thrown) {
      // A strict server names the fields that it does not know, and is not sent them again.
      const error = server.explain(thrown);
      if (!(error instanceof Refusal)) throw error;
      const hasReasoning = field && generation.messages.some((message) => "reasoning" in message);
      const sent = [...optional.map(([name]) => name), ...(hasReasoning ? ["reasoning"] : [])];
      const named = sent.filter((name) => COMPLAINTS[name]?.test(error.message) ?? error.message.includes(name));
      if (named.length === 0 || named.includes("max_completion_tokens")) throw error;
      for (const name of named) refused.add(name);
      return start(generation);
    }
  }

  return async function* (generation) {
    try {
      const started: Parameters<typeof chunksOf>[1] = [];
      for await (const raw of await start(generation)) {
        const part = partSchema.parse(raw);
        if (part.prompt_progress) {
          const { total, cache, processed } = part.prompt_progress;
          generation.onRead?.(processed - cache, total - cache);
        }
        const delta = part.choices?.[0]?.delta;
        if (delta?.reasoning_content) reasoningField = "reasoning_content";
        else if (delta?.reasoning) reasoningField = "reasoning";
        yield* chunksOf(part, started);
      }
    } catch (error) {
      const explained = server.explain(error);
      if (!(explained instanceof Garbled)) throw explained;
      yield { type: "malformed", reason: explained.reason };
      // With no tools to call, what llama-server fails to parse is a character that the cap cut in two.
      yield { type: "finish", finish: generation.tools ? "stop" : "length" };
    }
  };
}
