import type { Chunk } from "./backend.js";
import { estimateTokens } from "./estimate.js";
import { parseJson } from "./json.js";
import type { ChatRequest, ModelHost, Reply, ToolDefinition, Usage } from "./model.js";
import { Outage } from "./patience.js";
import { isLooping } from "./repetition.js";
import { type Circumstances, readReply } from "./syntax/read.js";
import type { WrittenCall } from "./syntax/syntax.js";

/** Code has about four. A reply with more for each token of the window is from a server that ignores the reply's cap. */
const MOST_CHARACTERS_PER_TOKEN = 10;

const PACE_MS = 500;

export interface Streamed extends Omit<Reply, "calls" | "usage"> {
  calls: WrittenCall[];
  /** What the backend reported. A reply that was stopped early may have no report. */
  usage: Partial<Usage> & Pick<Usage, "completionTokens">;
}

export type Listener = (sofar: Pick<Reply, "text" | "reasoning">) => "stop" | undefined;

/** Keeps the caller's view of a reply true: what is new is passed on, and what no longer holds is taken back. */
export function createListener({ onText, onReasoning, onRestart }: ChatRequest): Listener {
  let shown = { text: "", reasoning: "" };
  return ({ text, reasoning }) => {
    // The white space before a call has been shown by the time that the call is known, and does no harm.
    const stillHolds = text.startsWith(shown.text) || text === shown.text.trimEnd();
    if (!stillHolds || (onReasoning && !reasoning.startsWith(shown.reasoning))) {
      shown = { text: "", reasoning: "" };
      onRestart?.();
    }
    const added = { text: text.slice(shown.text.length), reasoning: reasoning.slice(shown.reasoning.length) };
    shown = { text, reasoning };
    if (added.reasoning !== "") onReasoning?.(added.reasoning);
    return added.text === "" ? undefined : onText?.(added.text);
  };
}

/** Passes a reply on, and tells the host how fast it comes. A server that gives no count streams a token a chunk. */
export async function* withPace(chunks: AsyncIterable<Chunk>, host: ModelHost): AsyncIterable<Chunk> {
  let [pieces, counted, toldMs] = [0, 0, 0];
  let started: number | undefined;
  for await (const chunk of chunks) {
    if (chunk.type === "usage") counted = chunk.usage.completionTokens ?? counted;
    if ("text" in chunk) {
      pieces++;
      started ??= performance.now();
      const ms = performance.now() - started;
      if (ms - toldMs >= PACE_MS) {
        toldMs = ms;
        host.emit({ type: "writing", tokens: counted || pieces, seconds: ms / 1000 });
      }
    }
    yield chunk;
  }
}

interface Watch {
  show: Listener;
  heard(): void;
  window: number;
  maxTokens: number;
  /** The tools whose calls are read from the text. */
  tools: ToolDefinition[] | undefined;
}

/** Reads one reply to its end, or until the listener stops it, it starts to loop, or it outgrows any window. */
export async function readStream(chunks: AsyncIterable<Chunk>, watch: Watch): Promise<Streamed> {
  const { show, heard, window, maxTokens, tools } = watch;
  const written = { text: "", reasoning: "" };
  const calls: WrittenCall[] = [];
  let room = window * MOST_CHARACTERS_PER_TOKEN;
  let usage: Partial<Usage> = {};
  let malformed: string | undefined;
  let finish: Reply["finish"] | undefined;

  function read(state: Circumstances["state"]) {
    const reading = readReply(written.text, { tools, state, hasReasoned: written.reasoning !== "" });
    return { ...reading, reasoning: written.reasoning + reading.reasoning };
  }

  function result(ending: Reply["finish"], state: Circumstances["state"]): Streamed {
    const reading = read(state);
    // A call that takes no arguments may come with none.
    const served = calls.map((call) => (state === "whole" ? { ...call, arguments: call.arguments || "{}" } : call));
    const all = [written.reasoning, written.text, ...calls.map((call) => call.arguments)].join("");
    return {
      ...reading,
      // Beside calls that the server found, any that are left in the text are quoted, or the same ones again.
      ...(served.length > 0 && { calls: served, malformed: undefined }),
      ...(malformed && { malformed }),
      finish: ending,
      usage: { ...usage, completionTokens: usage.completionTokens ?? estimateTokens(all) },
    };
  }

  for await (const chunk of chunks) {
    if (chunk.type !== "usage") heard();
    if (chunk.type === "usage") usage = { ...usage, ...chunk.usage };
    else if (chunk.type === "finish") finish = chunk.finish;
    else if (chunk.type === "malformed") malformed = chunk.reason;
    else if (chunk.type === "call") {
      calls.push({ name: chunk.name, arguments: "" });
      room -= chunk.name.length;
    } else {
      const text = chunk.text.slice(0, room);
      room -= text.length;
      if (chunk.type === "arguments") {
        const call = calls[chunk.index];
        if (call) call.arguments += text;
      } else {
        written[chunk.type] += text;
        if (show(read("partial")) === "stop") return result("stop", "partial");
        if (isLooping(written[chunk.type])) return result("length", "cut");
      }
    }
    if (room <= 0) return result("length", "cut");
  }
  if (finish === undefined) throw new Outage("lost", "The model's reply broke off");
  // Some servers report a call that met the cap as finished, or as one that does not parse.
  const isBroken = malformed !== undefined || parseJson(calls.at(-1)?.arguments ?? "{}") === undefined;
  const isCut = finish === "length" || (isBroken && (usage.completionTokens ?? 0) >= maxTokens);
  const whole = isCut ? result("length", "cut") : result("stop", "whole");
  show(whole);
  return whole;
}
