import { z } from "zod";
import { type Backend, type Prompt, SAMPLE_TOOL } from "../backend.js";
import type { Scorer } from "../model.js";
import type { Profile } from "../profiles/profile.js";
import { findProfile } from "../profiles/profiles.js";
import { type Candidate, firstLine, linePrompt, type Predictor, scoreText } from "../scoring.js";
import { Garbled } from "../server.js";
import { post, type Recognise, type Target } from "./dialect.js";
import { promptFields } from "./messages.js";

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.number() }),
  chat_template: z.string().optional(),
});
const promptSchema = z.object({ prompt: z.string() });
const inputTokensSchema = z.object({ input_tokens: z.number() });
const tokensSchema = z.object({ tokens: z.array(z.unknown()) });

/** A piece that is only part of a character comes as bytes. */
const piecesSchema = z.object({
  tokens: z.array(z.object({ id: z.number(), piece: z.union([z.string(), z.array(z.number())]) })),
});

const choiceSchema = z.object({
  id: z.number(),
  token: z.string(),
  bytes: z.array(z.number()).optional(),
  logprob: z.number(),
});

const completionSchema = z.object({
  content: z.string(),
  stop_type: z.string().optional(),
  tokens_predicted: z.number().default(0),
  timings: z.object({ cache_n: z.number().default(0) }).optional(),
  completion_probabilities: z.array(z.object({ top_logprobs: z.array(choiceSchema) })).optional(),
});

/**
 * The server fails a reply that is part of a character, so it is made to write a full stop. The probabilities are
 * taken before that bias.
 */
const ONE_POSITION = { n_predict: 1, n_probs: 20, logit_bias: [[".", 1000]] };

const SAMPLE: Prompt = { messages: [{ role: "user", content: "Hello" }] };

export const recognise: Recognise = async (target, signal) => {
  const { server, model, listed, wantedWindow } = target;
  const ask = (path: string) => server.probe(path, propsSchema, { signal });
  // A router has no window of its own, and must be asked about one model.
  const bare = await ask("/props");
  const isRouter = bare?.default_generation_settings.n_ctx === 0;
  const props = isRouter ? await ask(`/props?model=${encodeURIComponent(model)}`) : bare;
  const window = props?.default_generation_settings.n_ctx;
  if (!window) return undefined;
  const profile = findProfile({ name: listed?.id ?? model, template: props.chat_template });
  const scorer = createScorer(target, Math.min(window, wantedWindow ?? window));
  return {
    window,
    profile,
    ...(await inspectTemplate(target, profile, signal)),
    scorer: (await givesProbabilities(target, signal)) ? scorer : undefined,
    // Timings on every chunk give the usage of a reply that is stopped early.
    fields: ({ thinkingBudget, tools }) => ({
      timings_per_token: true,
      return_progress: true,
      thinking_budget_tokens: thinkingBudget,
      parallel_tool_calls: tools && true,
    }),
  };
};

/** Has the server apply its template, which shows whether that takes tools, and is the way to count a prompt. */
async function inspectTemplate(
  { server, model }: Target,
  profile: Profile,
  signal: AbortSignal,
): Promise<Partial<Pick<Backend, "count" | "supportsTools">>> {
  const call = (prompt: Prompt, signal: AbortSignal) => ({
    body: { model, ...promptFields(prompt, profile, "reasoning_content") },
    signal,
  });
  if (await server.probe("/apply-template", promptSchema, call(SAMPLE, signal))) {
    const offer = call({ ...SAMPLE, tools: [SAMPLE_TOOL] }, signal);
    const offered = await server.probe("/apply-template", promptSchema, offer);
    return {
      supportsTools: offered?.prompt.includes(SAMPLE_TOOL.name) ?? false,
      async count(prompt, signal) {
        const applied = await server.json("/apply-template", promptSchema, call(prompt, signal));
        const body = { model, content: applied.prompt, add_special: true };
        return (await server.json("/tokenize", tokensSchema, { body, signal })).tokens.length;
      },
    };
  }
  const path = "/v1/chat/completions/input_tokens";
  if (!(await server.probe(path, inputTokensSchema, call(SAMPLE, signal)))) return {};
  return {
    count: async (prompt, signal) => (await server.json(path, inputTokensSchema, call(prompt, signal))).input_tokens,
  };
}

async function givesProbabilities({ server, model }: Target, signal: AbortSignal): Promise<boolean> {
  const body = { model, prompt: "1, 2, 3", temperature: 0, ...ONE_POSITION };
  const answer = await server.probe("/completion", completionSchema, { body, signal });
  return Boolean(answer?.completion_probabilities?.[0]?.top_logprobs.length);
}

function createScorer(target: Target, window: number): Scorer {
  const complete = (prompt: number[], fields: object, signal?: AbortSignal) =>
    post(target, "/completion", completionSchema, { prompt, temperature: 0, cache_prompt: true, ...fields }, signal);

  const predictor: Predictor = {
    window,
    async tokenize(content, signal) {
      const fields = { content, add_special: true, parse_special: false, with_pieces: true };
      const { tokens } = await post(target, "/tokenize", piecesSchema, fields, signal);
      return tokens.map(({ id, piece }) => ({ id, bytes: Buffer.from(piece) }));
    },
    // The server gives probabilities only for a token that it writes, so each position takes a call.
    async predict(ids, from, signal) {
      const expected: Candidate[][] = [];
      let cachedTokens: number | undefined;
      for (let at = from; at < ids.length; at++) {
        const answer = await complete(ids.slice(0, at), ONE_POSITION, signal);
        cachedTokens ??= answer.timings?.cache_n ?? 0;
        const choices = answer.completion_probabilities?.[0]?.top_logprobs ?? [];
        expected.push(
          choices.map(({ id, token, bytes, logprob }) => ({ id, logprob, bytes: Buffer.from(bytes ?? token) })),
        );
      }
      return { expected, cachedTokens: cachedTokens ?? 0 };
    },
  };

  return {
    score: (prefix, text, signal) => scoreText(predictor, prefix, text, signal),
    async finishLine(prefix, maxTokens, signal) {
      const { ids, cap } = await linePrompt(predictor, prefix, maxTokens, signal);
      const answer = await complete(ids, { n_predict: cap, stop: ["\n"] }, signal).catch(
        (error): z.infer<typeof completionSchema> => {
          if (error instanceof Garbled) return { content: "", stop_type: "limit", tokens_predicted: cap };
          throw error;
        },
      );
      const cachedTokens = answer.timings?.cache_n ?? 0;
      const usage = { promptTokens: ids.length, cachedTokens, completionTokens: answer.tokens_predicted };
      return firstLine(answer.content, answer.stop_type !== "limit", usage);
    },
  };
}
