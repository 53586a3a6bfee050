import { EventEmitter, on } from "node:events";
import type { SessionEvent } from "@github/copilot-sdk";
import { KeyholeError, messageOf } from "../../errors.js";
import type { Backend, Chunk, Generation } from "../backend.js";
import type { Reply } from "../model.js";
import { Outage } from "../patience.js";
import type { WrittenCall } from "../syntax/syntax.js";
import { Conversation } from "./conversation.js";
import { checkRequest, respondWith } from "./relay.js";
import { createRuntime, type Runtime, type Sdk } from "./runtime.js";

interface Endpoint extends Pick<Backend, "generate"> {
  model: string;
  baseUrl: string;
}

const PING_MS = 2000;

/**
 * Each reply is one request of an SDK session. The SDK has no setting for sampling, for the cap of a single reply or for
 * an earlier history, so its request is relayed to the endpoint with those added.
 */
export function createChat(sdk: Sdk, endpoint: Endpoint): Required<Pick<Backend, "generate" | "close">> {
  let runtime: Runtime | undefined;
  let resting: Conversation | undefined;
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

  async function conversationFor(generation: Generation): Promise<Conversation> {
    await runtime?.ping().catch(close);
    const previous = resting;
    resting = undefined;
    if (previous?.isContinuedBy(generation)) return previous;
    previous?.discard();
    runtime ??= createRuntime(sdk, send);
    const { startSession } = runtime;
    return new Conversation(generation, (system, tools) =>
      startSession(endpoint.model, endpoint.baseUrl, system, tools),
    );
  }

  async function* generate(generation: Generation): AsyncIterable<Chunk> {
    const { messages, tools } = generation;
    const conversation = await conversationFor(generation);
    const session = await conversation.session;
    const over = new AbortController();
    const signal = AbortSignal.any([generation.signal, over.signal]);
    const turn = new EventEmitter<{ chunk: [Chunk]; error: [unknown] }>().on("error", () => {});
    const fail = (error: unknown) => turn.emit("error", error);
    const lose = (error: unknown) => fail(new Outage("lost", `The Copilot SDK stopped (${messageOf(error)})`));
    let finish: Reply["finish"] | undefined;
    let text = "";
    const calls: WrittenCall[] = [];
    let complete = false;

    async function* relay(body: unknown): AsyncIterable<Chunk> {
      try {
        checkRequest(body, conversation.given, tools);
        for await (const chunk of endpoint.generate({ ...generation, signal })) {
          if (chunk.type === "finish") finish = chunk.finish;
          if (chunk.type === "call") calls.push({ name: chunk.name, arguments: "" });
          const call = chunk.type === "arguments" && calls[chunk.index];
          if (call) call.arguments += chunk.text;
          // The SDK has no usage event for a reply that is stopped early, and passes on only calls that it finds valid.
          const bypasses = chunk.type === "usage" ? !finish : ["call", "arguments", "malformed"].includes(chunk.type);
          if (bypasses) turn.emit("chunk", chunk);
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
      // The SDK does not come to rest after calls, and may ask for more after a reply that is cut off or blank.
      const goesOn =
        event.type === "assistant.usage" && (calls.length > 0 || finish === "length" || text.trim() === "");
      if (finish && (goesOn || event.type === "session.idle")) turn.emit("chunk", { type: "finish", finish });
      else if (event.type === "session.idle") lose("it gave no reply");
      else if (event.type === "session.error") {
        fail(new KeyholeError("model", `The Copilot SDK failed (${event.data.message}); try openai/ instead.`));
      }
    });
    const pinger = setInterval(() => runtime?.ping().catch(lose), PING_MS);
    try {
      const chunks = on(turn, "chunk", { signal }) as AsyncIterable<[Chunk]>;
      relays.set(session.sessionId, (body) => respondWith(relay(body), (call) => conversation.idOf(call)));
      conversation.advance(messages).catch(lose);
      for await (const [chunk] of chunks) {
        yield chunk;
        if (chunk.type !== "finish") continue;
        complete = chunk.finish === "stop" && conversation.record(messages, text, calls);
        return;
      }
    } finally {
      clearInterval(pinger);
      unsubscribe();
      relays.delete(session.sessionId);
      over.abort();
      if (complete) resting = conversation;
      else conversation.discard();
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
