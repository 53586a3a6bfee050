import { KeyholeError } from "../../errors.js";
import type { Generation } from "../backend.js";
import { sharedLength } from "../prefix.js";
import { draft } from "./draft.js";
import type { Evaluated, LlamaSequence, Sampling, Wanted } from "./llama.js";
import { Snapshot } from "./snapshot.js";
import type { Pacer } from "./threads.js";

/** A batch cannot be interrupted, so each is sized to take about this long. */
const BATCH_MS = 1000;
const SMALLEST_BATCH = 16;
const LARGEST_BATCH = 512;

/** A snapshot does not pay where the scored text can be read again faster than this. */
const WORTH_SAVING_MS = 250;
/** Line repair goes back and forth among a few suspects. A snapshot takes up to 200 MB. */
const SNAPSHOTS = 5;

/** A checkpoint is the recurrent part of the state, which takes up to 150 MB. */
export const CHECKPOINTS = 6;
/** The next prompt may differ from this one in how it opens the reply, as with an empty pair of reasoning tags. */
const OPENING_TOKENS = 8;

/** With no options the library returns the whole vocabulary, 15 times more slowly. */
const LIKELIEST: Wanted = { probabilities: true, options: { temperature: 1, topK: 40, topP: 1 } };

/** Feeds tokens to the model, and reads nothing twice that its state already holds. One call at a time. */
export class Reader {
  /** The one last used comes first. */
  private snapshots: Snapshot[];
  private msPerToken = BATCH_MS / SMALLEST_BATCH;
  private scored: number[] = [];
  /** The lengths to which a hybrid model's state can go back, in order. */
  private checkpoints: number[] = [];

  constructor(
    private readonly sequence: LlamaSequence,
    private readonly pace: Pacer,
  ) {
    this.snapshots = Array.from({ length: SNAPSHOTS }, () => new Snapshot(sequence));
  }

  /** The probabilities of the likeliest tokens in the place of each token from index `from` on. */
  async predict(tokens: number[], from: number, signal?: AbortSignal) {
    const cachedTokens = await this.rewind(tokens.slice(0, from - 1));
    await this.checkpoint(tokens.slice(0, from - 1), signal);
    const results = await this.read(tokens.slice(0, -1), from - 1, LIKELIEST, signal);
    this.scored = tokens;
    // A snapshot is of use only if it can be cut back.
    const isWorthSaving = !this.sequence.needsCheckpoints && (tokens.length - from) * this.msPerToken > WORTH_SAVING_MS;
    if (isWorthSaving) await this.use(this.snapshots.at(-1))?.save();
    return {
      cachedTokens,
      probabilities: results.map((result) => result?.next.probabilities ?? new Map<number, number>()),
    };
  }

  /** Reads a prompt. Its last token is always read again, because the next is drawn from that pass. */
  async begin(
    prompt: number[],
    sampling: Sampling,
    maxTokens: number,
    signal?: AbortSignal,
    onRead?: Generation["onRead"],
  ) {
    const cachedTokens = await this.rewind(prompt.slice(0, -1));
    const onBatch = (at: number) => onRead?.(at - cachedTokens, prompt.length - cachedTokens);
    await this.checkpoint(prompt.slice(0, -OPENING_TOKENS), signal, onBatch);
    const [first] = await this.read(prompt, prompt.length - 1, drawAt(prompt.length, sampling), signal, onBatch);
    return {
      cachedTokens,
      reply: this.write([...prompt], tokenOf(first), sampling, prompt.length + maxTokens, signal),
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.snapshots.map((snapshot) => snapshot.discard()));
  }

  private use(snapshot: Snapshot | undefined): Snapshot | undefined {
    if (snapshot) this.snapshots = [snapshot, ...this.snapshots.filter((other) => other !== snapshot)];
    return snapshot;
  }

  /** Every token is the model's own draw: a guess is kept only where it equals that draw. */
  private async *write(tokens: number[], first: number, sampling: Sampling, limit: number, signal?: AbortSignal) {
    let drawn = [first];
    for (;;) {
      for (const token of drawn) {
        yield token;
        if (tokens.push(token) >= limit) return;
      }
      signal?.throwIfAborted();
      await this.cutTo(tokens.length - 1);
      const guesses = this.sequence.needsCheckpoints ? [] : draft(tokens, [this.scored, tokens]);
      const batch = [...tokens.slice(-1), ...guesses].slice(0, limit - tokens.length);
      const results = await this.evaluate(
        batch.map((token, index) => [token, { generateNext: drawAt(tokens.length + index, sampling) }]),
      );
      drawn = results.map(tokenOf);
      drawn.length = drawn.findIndex((token, index) => token !== batch[index + 1]) + 1;
    }
  }

  /** Makes the state a prefix of `tokens`, and returns how many of them it holds without reading. */
  private async rewind(tokens: number[]): Promise<number> {
    const held = sharedLength(this.sequence.contextTokens, tokens);
    const savedMs = (snapshot: Snapshot) =>
      (sharedLength(snapshot.tokens, tokens) - held) * this.msPerToken - snapshot.costMs;
    const [best] = this.snapshots.filter((snapshot) => savedMs(snapshot) > 0).sort((a, b) => savedMs(b) - savedMs(a));
    await this.use(best)?.restore();
    const shared = sharedLength(this.sequence.contextTokens, tokens);
    // A hybrid model goes back to a checkpoint. Cutting there leaves the rest to `read`, which can be interrupted.
    const canCut = !this.sequence.needsCheckpoints || shared === this.sequence.contextTokens.length;
    const kept = canCut ? shared : (this.checkpoints.findLast((length) => length <= shared) ?? 0);
    await this.cutTo(kept);
    this.checkpoints = this.checkpoints.filter((length) => length <= kept);
    return kept;
  }

  /** Has a hybrid model read up to the end of `tokens`, and keep its state there. */
  private async checkpoint(tokens: number[], signal?: AbortSignal, onBatch?: (at: number) => void): Promise<void> {
    if (!this.sequence.needsCheckpoints || tokens.length <= this.sequence.contextTokens.length) return;
    await this.read(tokens, tokens.length, LIKELIEST, signal, onBatch);
    await this.sequence.takeCheckpoint();
    this.checkpoints = [...this.checkpoints, tokens.length].slice(-CHECKPOINTS);
  }

  private evaluate(input: Parameters<LlamaSequence["controlledEvaluate"]>[0]): Promise<Evaluated[]> {
    return this.pace(() => this.sequence.controlledEvaluate(input));
  }

  private async cutTo(length: number): Promise<void> {
    const end = this.sequence.contextTokens.length;
    if (length < end) await this.sequence.eraseContextTokenRanges([{ start: length, end }]);
  }

  /** Reads those of `tokens` that the state lacks, and returns what is `wanted` after each from index `from` on. */
  private async read(
    tokens: number[],
    from: number,
    wanted: Wanted,
    signal?: AbortSignal,
    onBatch?: (at: number) => void,
  ): Promise<Evaluated[]> {
    const results: Evaluated[] = [];
    for (let at = this.sequence.contextTokens.length; at < tokens.length; ) {
      signal?.throwIfAborted();
      onBatch?.(at);
      const batches = Math.max(1, Math.floor(BATCH_MS / this.msPerToken / SMALLEST_BATCH));
      const batch = tokens.slice(at, at + Math.min(LARGEST_BATCH, batches * SMALLEST_BATCH));
      const start = performance.now();
      const evaluated = await this.evaluate(
        batch.map((token, index) => (at + index < from ? token : [token, { generateNext: wanted }])),
      );
      if (batch.length >= SMALLEST_BATCH) this.msPerToken = (performance.now() - start) / batch.length;
      results.push(...evaluated.slice(Math.max(0, from - at)));
      at += batch.length;
    }
    return results;
  }
}

/** The library starts its generator afresh on each call, so every position needs a seed of its own. */
function drawAt(position: number, sampling: Sampling): Wanted {
  const seed = (Math.imul(sampling.seed ?? 0, 0x9e3779b1) + position) & 0x7fffffff;
  return { token: true, options: { ...sampling, seed } };
}

function tokenOf(result: Evaluated): number {
  const token = result?.next.token;
  if (typeof token === "number") return token;
  throw new KeyholeError("model", "The model produced no token; its file may be damaged, so fetch it again.");
}
