import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import type { Chunk } from "../backend.js";
import type { Message, ToolDefinition, Usage } from "../model.js";

const requestSchema = z.object({
  messages: z.array(z.object({ role: z.string(), content: z.string().nullish() })),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
});

type Written = z.infer<typeof requestSchema>["messages"];

/** Only the prompt that was counted is known to fit the window, so a request to which the SDK has added is refused. */
export function checkRequest(body: unknown, given: Message[], tools: ToolDefinition[] = []): void {
  const request = requestSchema.safeParse(body).data;
  const written = request?.messages.filter(({ role, content }) => role !== "system" || content?.trim());
  const offered = request?.tools.map((tool) => tool.function.name).sort();
  const hasSameTools = String(offered) === String(tools.map(({ name }) => name).sort());
  if (written && sameMessages(written, given) && hasSameTools) return;
  const advice = "check that its version is 1.0.15, or use openai/ with the same server";
  throw new KeyholeError("model", `The Copilot SDK changed the prompt, so it was not sent; ${advice}.`);
}

/** The SDK rewords some results, such as an empty one. The model is sent Keyhole's own. */
export function sameMessages(some: Written, others: Message[]): boolean {
  const gist = ({ role, content }: Written[number]) => [role, role === "tool" ? "" : (content ?? "").trim()];
  return JSON.stringify(some.map(gist)) === JSON.stringify(others.map(gist));
}

/** A reply as the SDK reads it. Servers report usage in several ways, of which it knows only OpenAI's. */
export function respondWith(chunks: AsyncIterable<Chunk>, idOf: (call: number) => string): Response {
  return new Response(eventsOf(chunks, idOf), { headers: { "content-type": "text/event-stream" } });
}

async function* eventsOf(chunks: AsyncIterable<Chunk>, idOf: (call: number) => string): AsyncIterable<Uint8Array> {
  const event = (data: object) => Buffer.from(`data: ${JSON.stringify(data)}\n\n`);
  let usage: Partial<Usage> = {};
  let calls = 0;
  const delta = (part: object, reason?: string) => event({ choices: [{ delta: part, finish_reason: reason }] });
  for await (const chunk of chunks) {
    if (chunk.type === "usage") usage = { ...usage, ...chunk.usage };
    else if (chunk.type === "finish")
      yield delta({}, calls > 0 && chunk.finish === "stop" ? "tool_calls" : chunk.finish);
    else if (chunk.type === "text") yield delta({ content: chunk.text });
    else if (chunk.type === "reasoning") yield delta({ reasoning_content: chunk.text });
    else if (chunk.type === "arguments")
      yield delta({ tool_calls: [{ index: chunk.index, function: { arguments: chunk.text } }] });
    else if (chunk.type === "call") {
      const index = calls++;
      yield delta({ tool_calls: [{ index, id: idOf(index), type: "function", function: { name: chunk.name } }] });
    }
  }
  const { promptTokens = 0, cachedTokens = 0, completionTokens = 0 } = usage;
  const counts = { prompt_tokens: promptTokens, completion_tokens: completionTokens };
  yield event({ choices: [], usage: { ...counts, prompt_tokens_details: { cached_tokens: cachedTokens } } });
}
