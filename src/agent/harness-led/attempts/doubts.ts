import { z } from "zod";
import type { Line } from "../../../context/excerpt.js";
import type { ScoredToken } from "../../../model/model.js";

/** A place where the model would rather have written something else. */
export const doubtSchema = z.object({
  /** The token's place in the scored text. */
  offset: z.number(),
  actual: z.string(),
  alternative: z.string(),
  score: z.number(),
});

export type Doubt = z.infer<typeof doubtSchema>;

const ALTERNATIVES_PER_TOKEN = 3;
/** Each further doubt on one line counts for this much less, so that one odd line does not use up a turn. */
const CROWDING = 0.7;

/** The line that holds an offset into the lines' text, and where that line starts. */
export function lineAt(lines: readonly Line[], offset: number): { line: Line; start: number } {
  let start = 0;
  for (const line of lines) {
    if (offset <= start + line.text.length) return { line, start };
    start += line.text.length + 1;
  }
  return { line: { text: "" }, start };
}

/**
 * The likeliest faults, best first. A doubt is strong when the model is sure of its alternative and surprised by
 * the code. `interest` adds what the tests know about a line, and is undefined for one that cannot be the fault.
 */
export function findDoubts(
  lines: readonly Line[],
  tokens: readonly ScoredToken[],
  interest: (line: Line, column: number) => number | undefined,
): Doubt[] {
  const found = tokens.flatMap(({ offset, text, logprob, alternatives }) => {
    const { line, start } = lineAt(lines, offset);
    const bonus = offset < 0 ? undefined : interest(line, offset - start);
    if (bonus === undefined) return [];
    return alternatives
      .filter((other) => isRealChange(text, other.text))
      .slice(0, ALTERNATIVES_PER_TOKEN)
      .map((other) => ({
        line,
        doubt: { offset, actual: text, alternative: other.text, score: 2 * other.logprob - logprob + bonus },
      }));
  });

  const crowd = new Map<Line, number>();
  const spread = found
    .sort((a, b) => b.doubt.score - a.doubt.score)
    .map(({ line, doubt }) => {
      const earlier = crowd.get(line) ?? 0;
      crowd.set(line, earlier + 1);
      return { ...doubt, score: doubt.score - CROWDING * earlier };
    });
  return spread.sort((a, b) => b.score - a.score);
}

/** Other quotes, other spacing, a blank line or a comment would change nothing that a test can see. */
function isRealChange(actual: string, alternative: string): boolean {
  const essence = (text: string) => text.replaceAll("'", '"').replace(/\s/g, "");
  const depth = (text: string) => (text.includes("\n") ? text.length - text.lastIndexOf("\n") : 0);
  if (/^\s*(#|\/\/|\/\*|"""|<\|)/.test(alternative) || alternative === "") return false;
  return essence(actual) !== essence(alternative) || (depth(actual) > 0 && depth(alternative) > depth(actual));
}
