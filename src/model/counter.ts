import { estimateTokens } from "./estimate.js";
import type { Message } from "./model.js";

/** Tokenizers with small vocabularies take about a third more than Qwen2.5 on code. */
const CAUTIOUS_FACTOR = 1.35;
/** The next prompt's mix of prose and code differs from the last one's. */
const HEADROOM = 1.06;
const TOKENS_PER_MESSAGE = 6;
/** The reply's opening, and the system text that some templates add. */
const TEMPLATE_TOKENS = 32;
/** In a shorter prompt the template outweighs the text, so its count says little about the tokenizer. */
const LEAST_TELLING = 128;
const REMEMBERED = 8;

/** Counts for a backend that cannot: cautious at first, then led by the worst of the server's recent reports. */
export function createCounter() {
  const ratios: number[] = [];
  const factor = () => (ratios.length === 0 ? CAUTIOUS_FACTOR : Math.max(1, ...ratios.slice(-REMEMBERED)) * HEADROOM);
  return {
    count: (messages: Message[]) => Math.ceil(sizeOf(messages) * factor()) + TEMPLATE_TOKENS,
    learn(messages: Message[], reported: number) {
      const size = sizeOf(messages);
      if (size >= LEAST_TELLING && reported >= LEAST_TELLING) ratios.push(reported / size);
    },
    /** The server refused a prompt that was counted as fitting. */
    distrust() {
      ratios.push(factor() * 1.1);
    },
  };
}

/** Whether a server that reports this count must have dropped part of the prompt. */
export function wasCut(messages: Message[], reported: number, exact: number | undefined): boolean {
  // No server cuts a prompt this short: it is not counting.
  if (reported < LEAST_TELLING) return false;
  if (exact !== undefined) return reported < exact * 0.9;
  // Tokenizers differ severalfold on digits and on other scripts, so only the rest is evidence.
  const plain = messages.map(({ content }) => content.replace(/[\d\P{ASCII}]+/gu, "")).join("\n");
  return reported < estimateTokens(plain) * 0.7;
}

function sizeOf(messages: Message[]): number {
  return messages.reduce((sum, { content }) => sum + estimateTokens(content) + TOKENS_PER_MESSAGE, 0);
}
