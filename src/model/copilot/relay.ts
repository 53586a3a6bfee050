import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import type { Chunk } from "../backend.js";
import type { Message, Usage } from "../model.js";

/** Other fields are dropped: the SDK would send earlier reasoning back, which was not counted. */
const requestSchema = z.object({
  messages: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() })),
  tools: z.array(z.unknown()).max(0).optional(),
});

/**
 * The messages of the SDK's request. A session cannot be started with a history, so the `earlier` messages that it
 * never saw are put back here. Only the prompt that was `counted` is known to fit the window, so any other is refused.
 */
export function promptIn(body: unknown, earlier: Message[], counted: Message[]): Message[] {
  const written = requestSchema.safeParse(body).data?.messages ?? [];
  const system = written.filter(({ role, content }) => role === "system" && content.trim() !== "");
  const messages = [...system, ...earlier, ...written.filter(({ role }) => role !== "system")];
  if (sameMessages(messages, counted)) return messages;
  const advice = "check that its version is 1.0.15, or use openai/ with the same server";
  throw new KeyholeError("model", `The Copilot SDK changed the prompt, so it was not sent; ${advice}.`);
}

export function sameMessages(some: Message[], others: Message[]): boolean {
  return (
    some.length === others.length &&
    some.every(({ role, content }, at) => role === others[at]?.role && content.trim() === others[at].content.trim())
  );
}

/** A reply as the SDK reads it. Servers report usage in several ways, of which it knows only OpenAI's. */
export function respondWith(chunks: AsyncIterable<Chunk>): Response {
  return new Response(eventsOf(chunks), { headers: { "content-type": "text/event-stream" } });
}

async function* eventsOf(chunks: AsyncIterable<Chunk>): AsyncIterable<Uint8Array> {
  const event = (data: object) => Buffer.from(`data: ${JSON.stringify(data)}\n\n`);
  let usage: Partial<Usage> = {};
  for await (const chunk of chunks) {
    if (chunk.type === "usage") usage = { ...usage, ...chunk.usage };
    else if (chunk.type === "finish") yield event({ choices: [{ delta: {}, finish_reason: chunk.finish }] });
    else if (chunk.type === "text" || chunk.type === "reasoning")
      yield event({ choices: [{ delta: { [chunk.type === "text" ? "content" : "reasoning_content"]: chunk.text } }] });
  }
  const { promptTokens = 0, cachedTokens = 0, completionTokens = 0 } = usage;
  const counts = { prompt_tokens: promptTokens, completion_tokens: completionTokens };
  yield event({ choices: [], usage: { ...counts, prompt_tokens_details: { cached_tokens: cachedTokens } } });
}
