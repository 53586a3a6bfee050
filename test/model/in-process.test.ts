import { expect, test } from "vitest";
import { createEngine } from "../../src/model/local/engine.js";
import { CHECKPOINTS, Reader } from "../../src/model/local/reader.js";
import { largestWindow } from "../../src/model/local/window.js";

const GB = 2 ** 30;
const END = 0;
const codes = (text) => Array.from(text, (character) => character.charCodeAt(0));

/** The state of a hybrid model whose tokens are characters. Cutting it anywhere but at a checkpoint is an error. */
function hybridSequence(next) {
  let checkpoints = [];
  return {
    needsCheckpoints: true,
    contextTokens: [],
    tokensRead: 0,
    async controlledEvaluate(input) {
      return input.map((item) => {
        this.tokensRead++;
        this.contextTokens = [...this.contextTokens, [item].flat()[0]];
        return { next: { token: next(String.fromCharCode(...this.contextTokens)) } };
      });
    },
    async takeCheckpoint() {
      checkpoints = [...checkpoints, this.contextTokens.length].slice(-CHECKPOINTS);
    },
    async eraseContextTokenRanges([{ start }]) {
      checkpoints = checkpoints.filter((length) => length <= start);
      expect([0, ...checkpoints]).toContain(start);
      this.contextTokens = this.contextTokens.slice(0, start);
    },
  };
}

function engineOn(sequence) {
  const model = {
    tokens: { bos: null },
    fileInfo: {
      metadata: { tokenizer: { ggml: { tokens: Array.from({ length: 128 }, (_, id) => String.fromCharCode(id)) } } },
    },
    tokenize: codes,
    getTokenAttributes: () => ({ userDefined: true }),
    isEogToken: (token) => token === END,
  };
  const render = ({ messages }) => messages[0].content;
  const engine = createEngine(model, new Reader(sequence, (work) => work()), render, 4096);
  return async (content, more = {}) => {
    const reply = { text: "" };
    for await (const chunk of engine.generate({ messages: [{ content }], maxTokens: 30, ...more }))
      Object.assign(reply, chunk.usage, { text: reply.text + (chunk.text ?? "") });
    return reply;
  };
}

test("a hybrid model whose last reply is rewritten reads on from just before that reply", async () => {
  const sequence = hybridSequence(() => codes("x")[0]);
  const generate = engineOn(sequence);
  const [first, second] = ["a".repeat(500), "b".repeat(100)];
  await generate(`${first}<think>`);
  expect((await generate(`${first}y${second}`)).cachedTokens).toBe(499);
  const before = sequence.tokensRead;
  expect((await generate(`${first}z`)).cachedTokens).toBe(499);
  expect(sequence.tokensRead - before).toBeLessThan(40);
  expect((await generate("c".repeat(50))).cachedTokens).toBe(0);
});

test("reasoning is closed at its budget, and the answer follows; an answer is never interrupted", async () => {
  const next = (text) => (text.endsWith("!") ? END : codes(text.endsWith("</think>") ? "!" : "m")[0]);
  const generate = engineOn(hybridSequence(next));
  expect((await generate("Why?<think>", { thinkingBudget: 5 })).text).toBe("<think>mmmmm\n</think>!");
  expect((await generate("Why?", { thinkingBudget: 5 })).text).toBe("m".repeat(30));
});

test.each([
  ["all that it was trained on", { memoryBytes: 64 * GB, gpuBytes: 0 }, 0, 131_072],
  ["what the weights leave of the memory", { memoryBytes: 20 * GB, gpuBytes: 0 }, 0, 24_576],
  ["what they leave of the GPU's", { memoryBytes: 64 * GB, gpuBytes: 5 * GB }, 40, 32_768],
  ["8,192 at the least", { memoryBytes: 8 * GB, gpuBytes: 0 }, 0, 8192],
])("the window is %s", (_what, free, gpuLayers, window) => {
  const estimateContextResourceRequirements = ({ contextSize }) => {
    const bytes = (contextSize / 8192) * GB;
    return gpuLayers > 0 ? { cpuRam: 0, gpuVram: bytes } : { cpuRam: bytes, gpuVram: 0 };
  };
  const fileInsights = { totalLayers: 40, estimateContextResourceRequirements };
  expect(largestWindow({ trainContextSize: 131_072, size: 10 * GB, gpuLayers, fileInsights }, free)).toBe(window);
});
