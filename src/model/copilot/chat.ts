import { EventEmitter, on } from "node:events";
import type { CopilotSession, SessionEvent } from "@github/copilot-sdk";
import { KeyholeError, messageOf } from "../../errors.js";
import type { Backend, Chunk, Generation } from "../backend.js";
import type { Message, Reply } from "../model.js";
import { Outage } from "../patience.js";
import { promptIn, respondWith, sameMessages } from "./relay.js";
import { createRuntime, type Runtime, type Sdk } from "./runtime.js";

interface Endpoint extends Pick<Backend, "generate"> {
  model: string;
  baseUrl: string;
}

interface Conversation {
  session: CopilotSession;
  /** What came between the system message and the session's first prompt. */
  earlier: Message[];
}

const PING_MS = 2000;

/**
 * Each reply is one turn of an SDK session. The SDK has no setting for sampling, nor for the cap of a single reply, so
 * its request is relayed to the endpoint with those added.
 */
export function createChat(sdk: Sdk, endpoint: Endpoint): Required<Pick<Backend, "generate" | "close">> {
  let runtime: Runtime | undefined;
  let resting: (Conversation & { history: Message[] }) | undefined;
  const relays = new Map<string, (body: unknown) => Response>();

  /** A turn gets one request. The SDK would retry by itself, and ask a reply that met its cap to go on. */
  async function send(request: Request, sessionId = ""): Promise<Response> {
    const relay = relays.get(sessionId);
    relays.delete(sessionId);
    return relay ? relay(await request.json()) : new Response("The turn is over.", { status: 400 });
  }

  async function close(): Promise<void> {
    const closing = runtime;
    runtime = resting = undefined;
    await closing?.close();
  }

  async function conversationFor(messages: Message[]): Promise<Conversation> {
    await runtime?.ping().catch(close);
    const previous = resting;
    resting = undefined;
    const before = messages.slice(0, -1);
    if (previous && sameMessages(previous.history, before)) return previous;
    if (previous) discard(previous.session);
    const system = before[0]?.role === "system" ? before.shift()?.content : undefined;
    runtime ??= createRuntime(sdk, send);
    return { session: await runtime.startSession(endpoint.model, endpoint.baseUrl, system ?? ""), earlier: before };
  }

  async function* generate(generation: Generation): AsyncIterable<Chunk> {
    const { messages } = generation;
    const { session, earlier } = await conversationFor(messages);
    const over = new AbortController();
    const signal = AbortSignal.any([generation.signal, over.signal]);
    const turn = new EventEmitter<{ chunk: [Chunk]; error: [unknown] }>().on("error", () => {});
    const fail = (error: unknown) => turn.emit("error", error);
    const lose = (error: unknown) => fail(new Outage("lost", `The Copilot SDK stopped (${messageOf(error)})`));
    let finish: Reply["finish"] | undefined;
    let text = "";
    let complete = false;

    async function* relay(body: unknown): AsyncIterable<Chunk> {
      try {
        const prompt = promptIn(body, earlier, messages);
        for await (const chunk of endpoint.generate({ ...generation, messages: prompt, signal })) {
          if (chunk.type === "finish") finish = chunk.finish;
          // The SDK has no usage event for a reply that is stopped early.
          if (chunk.type === "usage" && !finish) turn.emit("chunk", chunk);
          yield chunk;
        }
        if (!finish) throw new Outage("lost", "The model's reply broke off");
      } catch (error) {
        // Through the SDK, an overflow or an outage would arrive as mere words.
        fail(error);
      }
    }

    const unsubscribe = session.on((event) => {
      const chunk = chunkOf(event);
      if (chunk) turn.emit("chunk", chunk);
      if (chunk?.type === "text") text += chunk.text;
      // After a reply that is cut off or blank, the SDK may ask for more instead of coming to rest.
      const unfinished = event.type === "assistant.usage" && (finish === "length" || text.trim() === "");
      if (finish && (unfinished || event.type === "session.idle")) turn.emit("chunk", { type: "finish", finish });
      else if (event.type === "session.idle") lose("it gave no reply");
      else if (event.type === "session.error") {
        fail(new KeyholeError("model", `The Copilot SDK failed (${event.data.message}); try openai/ instead.`));
      }
    });
    const pinger = setInterval(() => runtime?.ping().catch(lose), PING_MS);
    try {
      const chunks = on(turn, "chunk", { signal }) as AsyncIterable<[Chunk]>;
      relays.set(session.sessionId, (body) => respondWith(relay(body)));
      session.send({ prompt: messages.at(-1)?.content ?? "" }).catch(lose);
      for await (const [chunk] of chunks) {
        yield chunk;
        if (chunk.type !== "finish") continue;
        complete = chunk.finish === "stop" && text.trim() !== "";
        return;
      }
    } finally {
      clearInterval(pinger);
      unsubscribe();
      relays.delete(session.sessionId);
      over.abort();
      if (complete) resting = { session, earlier, history: [...messages, { role: "assistant", content: text }] };
      else discard(session);
    }
  }

  return { generate, close };
}

function chunkOf({ type, data }: SessionEvent): Chunk | undefined {
  if (type === "assistant.message_delta") return { type: "text", text: data.deltaContent };
  if (type === "assistant.reasoning_delta") return { type: "reasoning", text: data.deltaContent };
  if (type !== "assistant.usage") return undefined;
  // A count of zero means that the server gave none.
  const counts = { promptTokens: data.inputTokens || undefined, completionTokens: data.outputTokens || undefined };
  return { type: "usage", usage: { ...counts, cachedTokens: data.cacheReadTokens ?? 0 } };
}

/** Nothing waits for this, and a session that is gone already needs no ending. */
function discard(session: CopilotSession): void {
  session
    .abort()
    .then(() => session.disconnect())
    .catch(() => {});
}
