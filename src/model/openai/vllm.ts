import { z } from "zod";
import { parametersIn } from "../backend.js";
import type { Scorer } from "../model.js";
import { findProfile } from "../profiles/profiles.js";
import { firstLine, linePrompt, type Predictor, scoreText } from "../scoring.js";
import { Refusal } from "../server.js";
import { bytesOf } from "../vocabulary.js";
import { post, type Recognise, type Target } from "./dialect.js";
import { promptFields } from "./messages.js";

const countSchema = z.object({ count: z.number() });
const tokensSchema = z.object({ tokens: z.array(z.number()), token_strs: z.array(z.string()) });

/** Choices by token id. The first position has none. */
const positionSchema = z.record(z.string(), z.object({ logprob: z.number(), decoded_token: z.string().nullish() }));

const completionSchema = z.object({
  choices: z.array(
    z.object({
      text: z.string(),
      finish_reason: z.string().nullish(),
      prompt_logprobs: z.array(positionSchema.nullable()).nullish(),
    }),
  ),
  usage: z.object({
    completion_tokens: z.number(),
    prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
  }),
});

const LISTED_CHOICES = 10;

export const recognise: Recognise = async (target, signal) => {
  const { server, model, listed, wantedWindow } = target;
  const window = listed?.max_model_len;
  if (!window) return undefined;
  const probe = <T>(path: string, schema: z.ZodType<T>, fields: object) =>
    server.probe(path, schema, { body: { model, prompt: "1, 2, 3", ...fields }, signal });
  const counts = await probe("/tokenize", countSchema, {});
  const spells = await probe("/tokenize", tokensSchema, { return_token_strs: true });
  const scores = spells && (await probe("/v1/completions", completionSchema, { max_tokens: 1, prompt_logprobs: 1 }));
  const name = listed.root ?? listed.id;
  const profile = findProfile({ name: `${name.replace(/[/\\]/g, " ")} ${listed.id}` });
  return {
    window,
    profile,
    parameters: parametersIn(name),
    reasoningField: "reasoning",
    count:
      counts &&
      (async (prompt, signal) => {
        const fields = promptFields(prompt, profile, "reasoning");
        const counted = async (body: object) =>
          (await server.json("/tokenize", countSchema, { body: { model, ...body }, signal })).count;
        // Mistral's tokenizers have no template, and refuse variables for one.
        return counted(fields).catch((error) =>
          error instanceof Refusal ? counted({ ...fields, chat_template_kwargs: undefined }) : Promise.reject(error),
        );
      }),
    scorer: scores?.choices[0]?.prompt_logprobs
      ? createScorer(target, Math.min(window, wantedWindow ?? window))
      : undefined,
    fields: ({ thinkingBudget }) => ({
      stream_options: { include_usage: true, continuous_usage_stats: true },
      thinking_token_budget: thinkingBudget,
    }),
  };
};

function createScorer(target: Target, window: number): Scorer {
  async function complete(prompt: number[], fields: object, signal?: AbortSignal) {
    const { choices, usage } = await post(
      target,
      "/v1/completions",
      completionSchema,
      { prompt, temperature: 0, ...fields },
      signal,
    );
    const cachedTokens = usage.prompt_tokens_details?.cached_tokens ?? 0;
    return {
      choice: choices[0],
      usage: { promptTokens: prompt.length, cachedTokens, completionTokens: usage.completion_tokens },
    };
  }

  const predictor: Predictor = {
    window,
    async tokenize(prompt, signal) {
      const { tokens, token_strs } = await post(
        target,
        "/tokenize",
        tokensSchema,
        { prompt, return_token_strs: true },
        signal,
      );
      // A byte-level vocabulary has no character beyond U+0143, and no raw white space.
      const byteLevel = token_strs.every((entry) => /^([!-\u0143]*|<.*>)$/.test(entry) && !/^<0x..>$/.test(entry));
      return tokens.map((id, at) => ({
        id,
        bytes: bytesOf(token_strs[at] ?? "", byteLevel ? "byte-level" : "sentencepiece"),
      }));
    },
    async predict(ids, from, signal) {
      const { choice, usage } = await complete(ids, { max_tokens: 1, prompt_logprobs: LISTED_CHOICES }, signal);
      const expected = (choice?.prompt_logprobs ?? []).slice(from).map((choices) =>
        Object.entries(choices ?? {}).map(([id, { logprob, decoded_token }]) => ({
          id: Number(id),
          logprob,
          bytes: Buffer.from(decoded_token ?? ""),
        })),
      );
      return { expected, cachedTokens: usage.cachedTokens };
    },
  };

  return {
    score: (prefix, text, signal) => scoreText(predictor, prefix, text, signal),
    async finishLine(prefix, maxTokens, signal) {
      const { ids, cap } = await linePrompt(predictor, prefix, maxTokens, signal);
      const { choice, usage } = await complete(ids, { max_tokens: cap, stop: ["\n"] }, signal);
      return firstLine(choice?.text ?? "", choice?.finish_reason !== "length", usage);
    },
  };
}
