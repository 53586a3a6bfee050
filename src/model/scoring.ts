import { type Completion, type ScoredToken, type TokenChoice, type Usage, WindowOverflow } from "./model.js";

const ALTERNATIVES = 8;

/** A token that is missing from the list of the likeliest gets this much less than the list's last. */
const UNLISTED_PENALTY = 1;

export interface Piece {
  id: number;
  bytes: Buffer;
}

export interface Candidate extends Piece {
  logprob: number;
}

/** What scoring needs from a backend. */
export interface Predictor {
  window: number;
  tokenize(text: string, signal?: AbortSignal): Promise<Piece[]>;
  /** For each of `ids` from index `from` (at least 1) on, the tokens that the model expected in its place. */
  predict(
    ids: number[],
    from: number,
    signal?: AbortSignal,
  ): Promise<{ expected: Candidate[][]; cachedTokens: number }>;
}

/**
 * Prefix and text are tokenised as one, as the model would meet them, so the first token may start in the prefix:
 * its offset is then negative. Tokens that split a character are reported as one. A token with nothing before it
 * cannot be judged, and gets logprob 0.
 */
export async function scoreText(
  predictor: Predictor,
  prefix: string,
  text: string,
  signal?: AbortSignal,
): Promise<{ tokens: ScoredToken[]; usage: Usage }> {
  if (text === "") return { tokens: [], usage: { promptTokens: 0, cachedTokens: 0, completionTokens: 0 } };
  const pieces = await predictor.tokenize(prefix + text, signal);
  roomAfter(pieces.length, predictor.window);
  const first = firstPieceOf(text, pieces);
  const from = Math.max(1, first);
  const ids = pieces.map(({ id }) => id);
  const { expected, cachedTokens } = await predictor.predict(ids, from, signal);

  const groups: { bytes: Buffer[]; logprob: number; alternatives: TokenChoice[] }[] = [];
  for (const [index, { id, bytes }] of pieces.slice(first).entries()) {
    const candidates = (expected[first + index - from] ?? []).toSorted((a, b) => b.logprob - a.logprob);
    const logprob = logprobOf(id, candidates);
    const open = continuesCharacter(bytes) ? groups.at(-1) : undefined;
    if (open) {
      open.bytes.push(bytes);
      open.logprob += logprob;
    } else groups.push({ bytes: [bytes], logprob, alternatives: alternativesTo(id, candidates) });
  }

  let end = text.length;
  const tokens = groups.toReversed().map(({ bytes, ...score }) => {
    // SentencePiece puts a space of its own before the first word.
    const own = Buffer.concat(bytes)
      .toString()
      .slice(-(prefix.length + end));
    end -= own.length;
    return { text: own, offset: end, ...score };
  });
  return { tokens: tokens.reverse(), usage: { promptTokens: ids.length, cachedTokens, completionTokens: 0 } };
}

/** How many tokens may follow a prompt of this size. */
function roomAfter(promptTokens: number, window: number): number {
  if (promptTokens >= window) {
    throw new WindowOverflow(`The text takes ${promptTokens} tokens of a window of ${window}.`);
  }
  return window - promptTokens;
}

/** A prefix's tokens, of which a model needs at least one, and how many tokens may follow. */
export async function linePrompt(predictor: Predictor, prefix: string, maxTokens: number, signal?: AbortSignal) {
  const ids = (await predictor.tokenize(prefix || "\n", signal)).map(({ id }) => id);
  return { ids, cap: Math.min(maxTokens, roomAfter(ids.length, predictor.window)) };
}

/** The first line of a continuation. `ended` says that the model stopped of its own accord. */
export function firstLine(continuation: string, ended: boolean, usage: Usage): Completion {
  const end = continuation.search(/[\r\n]/);
  if (end >= 0) return { text: continuation.slice(0, end), finish: "stop", usage };
  return { text: continuation, finish: ended ? "stop" : "length", usage };
}

/** Counts back from the end, which is safe from whatever the tokenizer adds at the start. */
function firstPieceOf(text: string, pieces: Piece[]): number {
  let missing = Buffer.byteLength(text);
  const index = pieces.findLastIndex(({ bytes }) => {
    missing -= bytes.length;
    return missing <= 0 && !continuesCharacter(bytes);
  });
  return Math.max(0, index);
}

function continuesCharacter(bytes: Buffer): boolean {
  return ((bytes[0] ?? 0) & 0xc0) === 0x80;
}

function logprobOf(id: number, candidates: Candidate[]): number {
  const last = candidates.at(-1);
  if (!last) return 0;
  return candidates.find((candidate) => candidate.id === id)?.logprob ?? last.logprob - UNLISTED_PENALTY;
}

/** Control tokens and parts of characters are left out, since neither could be written into a file. */
function alternativesTo(id: number, candidates: Candidate[]): TokenChoice[] {
  return candidates
    .filter((candidate) => candidate.id !== id)
    .map(({ bytes, logprob }) => ({ text: bytes.toString(), logprob }))
    .filter(({ text }) => text !== "" && !text.includes("\uFFFD"))
    .slice(0, ALTERNATIVES);
}
