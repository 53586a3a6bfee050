import { KeyholeError, messageOf } from "../../errors.js";
import { ServerOverflow } from "../backend.js";
import { within } from "./deadline.js";
import { type Embedder, normalize } from "./embedder.js";

export type RequestVectors = (inputs: string[], signal: AbortSignal) => Promise<number[][]>;

const BATCH = 32;
/** About 512 tokens of code, the window of most embedding models. */
const LONGEST_INPUT = 1500;
const SHORTEST_CLIP = 100;
/** Time to load a model and embed one batch on a CPU. */
const REQUEST_SECONDS = 120;
const TOO_LONG = /too (large|long)|input length|maximum context/i;

/** An embedder on a server. An outage is not retried: search does better to go on without embeddings than to wait. */
export function createServed(id: string, request: RequestVectors, signal: AbortSignal | undefined): Embedder {
  let width: number | undefined;

  async function embedBatch(texts: string[], limit: number): Promise<Float32Array[]> {
    const late = `${id} gave no answer for ${REQUEST_SECONDS} seconds; check its server.`;
    const inputs = texts.map((text) => clip(text, limit));
    try {
      const vectors = await within(REQUEST_SECONDS, late, signal, (deadline) => request(inputs, deadline));
      width ??= vectors[0]?.length;
      if (vectors.length !== texts.length || vectors.some(({ length }) => length === 0 || length !== width)) {
        throw new KeyholeError("model", `${id} did not give one vector for each text; name an embedding model.`);
      }
      return vectors.map((vector) => normalize(Float32Array.from(vector)));
    } catch (error) {
      signal?.throwIfAborted();
      const overflow = error instanceof ServerOverflow || TOO_LONG.test(messageOf(error));
      if (overflow && limit > SHORTEST_CLIP) return embedBatch(texts, Math.floor(limit / 2));
      if (error instanceof KeyholeError) throw error;
      throw new KeyholeError("model", `${id} cannot embed: ${messageOf(error)}; check its server.`, { cause: error });
    }
  }

  return {
    id,
    async embed(texts) {
      // Servers refuse a blank input. If there is no other, one word is sent to learn the width of the zeros.
      const inputs = [...new Set(texts.map((text) => text.trim()))].filter((text) => text !== "");
      if (width === undefined && inputs.length === 0 && texts.length > 0) inputs.push("blank");
      const vectors = new Map<string | undefined, Float32Array>();
      for (let start = 0; start < inputs.length; start += BATCH) {
        const batch = await embedBatch(inputs.slice(start, start + BATCH), LONGEST_INPUT);
        for (const [index, vector] of batch.entries()) vectors.set(inputs[start + index], vector);
      }
      return texts.map((text) => vectors.get(text.trim()) ?? new Float32Array(width ?? 0));
    },
  };
}

/** Half of a surrogate pair is not valid JSON to every server. */
function clip(text: string, limit: number): string {
  return text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, "");
}
