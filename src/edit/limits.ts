import { isTooBroken } from "../graph/parse.js";
import { isLooping } from "../model/repetition.js";
import { Refusal } from "./proposal.js";

// A model that runs away writes one thing until it is stopped. These bound what reading that can cost.

/** A longer line is code or prose. It is not searched for a name or a verb. */
export const LONGEST_LABEL = 500;
const LONGEST_LINE = 10_000;
const JSON_STRING = /^[ +-]? +("[\w/+.-]+": )?".{1000,}",?$/;
const MOST_LINES = 5000;
/** Checked at this interval, a cycle must hold this many times in a row. Real tables repeat too, but not for long. */
const LOOP = { interval: 300, checks: 10 };
const MOST_PARTS = 500;
/** Less than this is quick to parse, whatever it holds. */
const SHORT_CODE = 4000;

export function checkSize(reply: readonly string[]): void {
  // A diff of a notebook quotes its plots, each of which is one line.
  const quotesNotebook = reply.some((line) => line.includes(".ipynb"));
  const lines = quotesNotebook ? reply.map((line) => (JSON_STRING.test(line) ? "" : line)) : reply;
  if (lines.length > MOST_LINES) throw tooLarge(`has over ${MOST_LINES} lines`);
  if (lines.some((line) => line.length > LONGEST_LINE)) throw tooLarge(`has a line of over ${LONGEST_LINE} characters`);
  const text = lines.join("\n");
  for (let end = 0, inRow = 0; end < text.length; end += LOOP.interval) {
    inRow = isLooping(text.slice(0, end)) ? inRow + 1 : 0;
    if (inRow === LOOP.checks) throw tooLarge("repeats itself over and over");
  }
}

function tooLarge(what: string): Refusal {
  return new Refusal("too-large", `The reply ${what}, so nothing was applied. Make a smaller edit.`);
}

export function checkPartCount(count: number, parts = "fences, blocks or hunks"): void {
  if (count > MOST_PARTS) throw tooLarge(`has over ${MOST_PARTS} ${parts}`);
}

/** `known` of the lines' characters were in the file already. */
export async function isTooBrokenToParse(path: string, lines: readonly string[], known = 0): Promise<boolean> {
  const text = lines.join("\n");
  return text.length - known >= SHORT_CODE && (await isTooBroken(path, text));
}

/** Call it before a model's code is parsed. */
export async function checkParsable(path: string, lines: readonly string[]): Promise<void> {
  if (!(await isTooBrokenToParse(path, lines))) return;
  throw new Refusal("syntax", `The code for ${path} is too full of syntax errors to read. Make a smaller edit.`);
}
