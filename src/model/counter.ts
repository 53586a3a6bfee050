import type { Prompt } from "./backend.js";
import { estimateTokens } from "./estimate.js";
import { asFunctions, textOf } from "./messages.js";
import type { Message } from "./model.js";
import { sharedLength } from "./prefix.js";

/**
 * Text is measured in two ways, and the dearer one counts. Qwen2.5's tokens follow other tokenizers well on most text,
 * but hardly grow with a run of spaces or dashes, for which another may have no long tokens.
 */
interface Size {
  tokens: number;
  characters: number;
  /** No tokenizer takes fewer. */
  least: number;
}

/** A prompt whose size the server has told. */
interface Report {
  parts: string[];
  size: Size;
  reported: number;
}

/** Until the first report. Tokenizers with small vocabularies take about a third more than Qwen2.5 on code. */
const CAUTIOUS_RATES = { tokens: 1.35, characters: 0.3 };
/** No tokenizer does much better than Qwen2.5 on code. A lower report means that the template left something out. */
const LOWEST_RATES = { tokens: 0.9, characters: 0 };
/** The next text's mix of prose and code differs from the last one's. */
const HEADROOM = 1.06;
const GROWTH_AFTER_OVERFLOW = 1.5;

const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_CALL = 16;
/** The reply's opening, and the system text that some templates add. */
const TEMPLATE_TOKENS = 32;
/** What a template says about how to call tools. It is part of every report, so it is added only before the first. */
const TOOL_GUIDE_TOKENS = 200;
/** In a shorter prompt the template outweighs the text, so its count says little about the tokenizer. */
const LEAST_TELLING = 128;
const REMEMBERED_REPORTS = 8;
const SPARE_SIZES = 500;

/**
 * Counts for a backend that cannot. A prompt mostly extends one that the server has reported, so only its new end is
 * estimated, at the worst rates of the recent reports.
 */
export function createCounter() {
  let reports: Report[] = [];
  let headroom = HEADROOM;
  let sizes = new Map<string, Size>();

  function measure({ messages, tools }: Prompt): { parts: string[]; partSizes: Size[] } {
    const offered = JSON.stringify(asFunctions(tools)) ?? "";
    const parts = [offered, ...messages.map((message) => JSON.stringify(message))];
    const known = sizes;
    if (sizes.size > parts.length + SPARE_SIZES) sizes = new Map();
    const partSizes = parts.map((part, index) => {
      const message = messages[index - 1];
      const size = known.get(part) ?? (message ? sizeOfMessage(message) : sizeOfTools(part));
      sizes.set(part, size);
      return size;
    });
    return { parts, partSizes };
  }

  function estimate(size: Size): number {
    const telling = reports.filter(({ size }) => size.tokens >= LEAST_TELLING);
    const cost = (unit: "tokens" | "characters") => {
      const rates = telling.map((report) => report.reported / report.size[unit]);
      const rate = rates.length === 0 ? CAUTIOUS_RATES[unit] : Math.max(LOWEST_RATES[unit], ...rates);
      return size[unit] * rate;
    };
    return Math.ceil(Math.max(cost("tokens"), cost("characters")) * headroom);
  }

  return {
    count(prompt: Prompt): number {
      const { parts, partSizes } = measure(prompt);
      const extended = reports.filter((report) => sharedLength(report.parts, parts) === report.parts.length);
      const anchor = extended.sort((a, b) => a.parts.length - b.parts.length).at(-1);
      const isGuideUnknown = prompt.tools && !reports.some((report) => report.parts[0] !== "");
      const known = anchor?.reported ?? (isGuideUnknown ? TOOL_GUIDE_TOKENS : 0);
      return known + estimate(sum(partSizes.slice(anchor?.parts.length))) + TEMPLATE_TOKENS;
    },
    /** Whether a server that reports this count must have dropped part of the prompt. */
    wasCut(prompt: Prompt, reported: number, exact: number | undefined): boolean {
      // No server cuts a prompt this short: it is not counting.
      if (reported < LEAST_TELLING) return false;
      return reported < (exact === undefined ? sum(measure(prompt).partSizes).least : exact * 0.9);
    },
    learn(prompt: Prompt, reported: number): void {
      if (reported < LEAST_TELLING) return;
      const { parts, partSizes } = measure(prompt);
      reports = [...reports, { parts, size: sum(partSizes), reported }].slice(-REMEMBERED_REPORTS);
    },
    /** The server refused a prompt that was counted as fitting. The caution lasts, so that it does not happen twice. */
    distrust(): void {
      headroom *= GROWTH_AFTER_OVERFLOW;
    },
  };
}

function sum(sizes: Size[]): Size {
  const total = (unit: keyof Size) => sizes.reduce((all, size) => all + size[unit], 0);
  return { tokens: total("tokens"), characters: total("characters"), least: total("least") };
}

function sizeOfTools(json: string): Size {
  return { tokens: estimateTokens(json), characters: json.length, least: 0 };
}

function sizeOfMessage(message: Message): Size {
  const text = textOf(message);
  const calls = message.role === "assistant" ? (message.calls ?? []) : [];
  // Many templates show the values of arguments bare, and a rate learned from more characters than that would be low.
  const markup = calls.reduce((all, call) => all + call.arguments.length - lengthOfValues(call.arguments), 0);
  return {
    tokens: estimateTokens(text) + TOKENS_PER_MESSAGE + calls.length * TOKENS_PER_CALL,
    characters: `${message.role}\n${text}\n`.length - markup,
    // A template may leave out reasoning, tools and calls.
    least: leastTokens(message.content),
  };
}

function lengthOfValues(json: string): number {
  let length = 0;
  JSON.parse(json, (_key, value) => {
    if (typeof value !== "object") length += `${value}\n`.length;
    return value;
  });
  return length;
}

/** Tokenizers differ severalfold on digits, on other scripts and on runs of one character, so those are no evidence. */
function leastTokens(text: string): number {
  const plain = text.replace(/[\d\P{ASCII}]+/gu, "").replace(/(.)\1{2,}/gs, "$1");
  return Math.min(estimateTokens(plain) * 0.7, plain.length / 5);
}
