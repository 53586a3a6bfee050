import { randomInt } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import { type Backend, type Chunk, type Generation, SAMPLE_TOOL } from "../backend.js";
import type { Scorer } from "../model.js";
import { firstLine, linePrompt, type Predictor, scoreText } from "../scoring.js";
import { missingCloser, openTagOf } from "../syntax/reasoning.js";
import { bytesOf } from "../vocabulary.js";
import type { LlamaModel } from "./llama.js";
import type { Reader } from "./reader.js";
import type { Render } from "./template.js";

/** llama.cpp's own, for a model of no known family. */
const DEFAULT_SAMPLING = { temperature: 0.8, topK: 40, topP: 0.95 };

/** Chat and scoring on a loaded model. They share one state, so calls take turns. */
export function createEngine(
  model: LlamaModel,
  reader: Reader,
  render: Render,
  window: number,
): Required<Pick<Backend, "supportsTools" | "count" | "generate" | "scorer" | "close">> {
  const takeTurn = createTurns();
  const { bos, shouldPrependBosToken } = model.tokens;
  const vocabulary = model.fileInfo.metadata.tokenizer.ggml;

  function encode(text: string, controlTokens: boolean): number[] {
    const tokens = model.tokenize(text, controlTokens);
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** From the vocabulary, since `detokenize` mangles parts of characters and tidies spaces away. */
  function spell(id: number, controlTokens = false): Buffer {
    const entry = vocabulary.tokens[id] ?? "";
    const { control, userDefined } = model.getTokenAttributes(id);
    if (control) return Buffer.from(controlTokens ? entry : "");
    return userDefined
      ? Buffer.from(entry)
      : bytesOf(entry, vocabulary.model === "gpt2" ? "byte-level" : "sentencepiece");
  }

  async function* generate(generation: Generation): AsyncIterable<Chunk> {
    const { maxTokens, thinkingBudget, minP, signal, seed = randomInt(2 ** 31) } = generation;
    const {
      temperature = DEFAULT_SAMPLING.temperature,
      topK = DEFAULT_SAMPLING.topK,
      topP = DEFAULT_SAMPLING.topP,
    } = generation;
    const text = render(generation);
    const prompt = encode(text, true);
    const sampling = { temperature, topK, topP, minP, seed };
    const done = await takeTurn();
    try {
      const { cachedTokens, reply } = await reader.begin(prompt, sampling, maxTokens, signal, generation.onRead);
      const opener = openTagOf(text) ?? "";
      const written: number[] = [];

      /** A model that is still reasoning at the end of its budget has the closing tag written for it. */
      async function* withinBudget(): AsyncIterable<number> {
        for await (const token of reply) {
          yield token;
          if (written.length !== thinkingBudget) continue;
          const closer = missingCloser(opener + Buffer.concat(written.map((id) => spell(id, true))).toString());
          const ending = closer ? model.tokenize(`\n${closer}`, true) : [];
          if (!closer || written.length + ending.length >= maxTokens) continue;
          yield* ending;
          return yield* (await reader.begin([...prompt, ...written], sampling, maxTokens - written.length, signal))
            .reply;
        }
      }

      if (opener) yield { type: "text", text: opener };
      const decoder = new StringDecoder();
      for await (const token of withinBudget()) {
        const completionTokens = written.push(token);
        yield { type: "usage", usage: { promptTokens: prompt.length, cachedTokens, completionTokens } };
        if (model.isEogToken(token)) return yield { type: "finish", finish: "stop" };
        // Some models mark their reasoning and their calls with control tokens.
        yield { type: "text", text: decoder.write(spell(token, true)) };
      }
      yield { type: "finish", finish: "length" };
    } finally {
      done();
    }
  }

  const predictor: Predictor = {
    window,
    tokenize: async (text) => encode(text, false).map((id) => ({ id, bytes: spell(id) })),
    async predict(ids, from, signal) {
      const done = await takeTurn();
      const { probabilities, cachedTokens } = await reader.predict(ids, from, signal).finally(done);
      const expected = probabilities.map((likeliest) =>
        [...likeliest].filter(([, p]) => p > 0).map(([id, p]) => ({ id, bytes: spell(id), logprob: Math.log(p) })),
      );
      return { expected, cachedTokens };
    },
  };

  const scorer: Scorer = {
    score: (prefix, text, signal) => scoreText(predictor, prefix, text, signal),
    async finishLine(prefix, maxTokens, signal) {
      const { ids: prompt, cap } = await linePrompt(predictor, prefix, maxTokens);
      const done = await takeTurn();
      try {
        const { cachedTokens, reply } = await reader.begin(prompt, { temperature: 0 }, cap, signal);
        const written: Buffer[] = [];
        let ended = false;
        for await (const token of reply) {
          const bytes = spell(token);
          written.push(bytes);
          ended = model.isEogToken(token) || bytes.includes("\n") || bytes.includes("\r");
          if (ended) break;
        }
        const usage = { promptTokens: prompt.length, cachedTokens, completionTokens: written.length };
        return firstLine(Buffer.concat(written).toString(), ended, usage);
      } finally {
        done();
      }
    },
  };

  return {
    supportsTools: showsTools(render),
    count: async (prompt) => encode(render(prompt), true).length,
    generate,
    scorer,
    async close() {
      const done = await takeTurn();
      await reader.close().finally(done);
    },
  };
}

function showsTools(render: Render): boolean {
  try {
    return render({ messages: [{ role: "user", content: "Hello" }], tools: [SAMPLE_TOOL] }).includes(SAMPLE_TOOL.name);
  } catch {
    return false;
  }
}

/** Returns a function that waits for all earlier turns, and resolves to the end of its own. */
function createTurns(): () => Promise<() => void> {
  let last: Promise<void> = Promise.resolve();
  return () =>
    new Promise((start) => {
      last = last.then(() => new Promise<void>((end) => start(end)));
    });
}
