import { z } from "zod";
import type { Chunk } from "../backend.js";
import { Outage } from "../patience.js";

const text = z.string().nullish();
const count = z.number().int().nonnegative().nullish().catch(undefined);

const callSchema = z.object({
  index: count,
  id: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
});

export const partSchema = z.object({
  choices: z
    .array(
      z.object({
        delta: z
          .object({
            content: text,
            reasoning_content: text,
            reasoning: text,
            tool_calls: z.array(callSchema).nullish(),
          })
          .nullish(),
        finish_reason: text,
      }),
    )
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
  timings: z.object({ cache_n: count, prompt_n: count, predicted_n: count }).nullish(),
  /** llama-server's. `processed` includes the cached tokens. */
  prompt_progress: z.object({ total: z.number(), cache: z.number(), processed: z.number() }).nullish().catch(undefined),
});

type CallPiece = z.infer<typeof callSchema>;

/** What one event of a stream says. `started` holds the first piece of each call of the reply so far. */
export function* chunksOf(
  { choices, usage, timings }: z.infer<typeof partSchema>,
  started: CallPiece[],
): Iterable<Chunk> {
  if (usage || timings) {
    const timed = typeof timings?.cache_n === "number" ? timings.cache_n + (timings.prompt_n ?? 0) : undefined;
    const cachedTokens = usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n ?? 0;
    const completionTokens = usage?.completion_tokens ?? timings?.predicted_n ?? undefined;
    yield { type: "usage", usage: { promptTokens: usage?.prompt_tokens ?? timed, cachedTokens, completionTokens } };
  }
  const { delta, finish_reason: reason } = choices?.[0] ?? {};
  const reasoning = delta?.reasoning_content || delta?.reasoning;
  if (reasoning) yield { type: "reasoning", text: reasoning };
  if (delta?.content) yield { type: "text", text: delta.content };
  for (const piece of delta?.tool_calls ?? []) yield* chunksOfCall(piece, started);
  if (reason === "error" || reason === "abort") throw new Outage("lost", "The server gave up on the reply");
  if (reason)
    yield { type: "finish", finish: ["length", "repetition", "content_filter"].includes(reason) ? "length" : "stop" };
}

/** Servers tell calls apart by index, by id, or only by naming the next one. Some repeat the name with every piece. */
function* chunksOfCall(piece: CallPiece, started: CallPiece[]): Iterable<Chunk> {
  const { name, arguments: given } = piece.function ?? {};
  const hasIndex = typeof piece.index === "number";
  let index = started.findLastIndex((call) => !hasIndex || call.index === piece.index);
  if (name && (index < 0 || (piece.id ? piece.id !== started[index]?.id : !hasIndex))) {
    index = started.push(piece) - 1;
    yield { type: "call", name };
  }
  if (given) yield { type: "arguments", index, text: typeof given === "string" ? given : JSON.stringify(given) };
}
