import { KeyholeError } from "../../errors.js";
import { estimateTokens } from "../../model/estimate.js";
import { firstLines } from "../clip.js";

/** For the line that says how to get the rest. */
const HINT_TOKENS = 30;
const LONGEST_LINE = 500;

/** As many of a stored text's lines as fit, and how to get the next. */
export function pageOf(text: string, id: string, budget: number, from = 1, to = Infinity): string {
  const lines = text.split("\n");
  const [first, last] = [Math.max(1, from), Math.min(to, lines.length)];
  if (first > last) throw new KeyholeError("input", `There are no such lines: @${id} has lines 1-${lines.length}.`);
  const shown = firstLines(lines.slice(first - 1, last), Math.max(HINT_TOKENS, budget - HINT_TOKENS));
  const next = first + shown.length;
  return [...shown, ...(next <= last ? [`[For the rest: read @${id}:${next}-${last}]`] : [])].join("\n");
}

/** The lines if they fit; else the first and the last, with `headShare` of the room for the first. */
export function bothEnds(all: readonly string[], budget: number, headShare: number): string[] {
  if (firstLines(all, budget).join("\n") === all.join("\n")) return [...all];
  const lines = all.map((line) =>
    line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).replace(/[\ud800-\udbff]$/, "")}…` : line,
  );
  const room = Math.max(HINT_TOKENS, budget - HINT_TOKENS);
  const head = firstLines(lines, room * headShare);
  const rest = lines.slice(head.length);
  const left = room - estimateTokens(head.join("\n"));
  const tail = rest.length > 0 ? firstLines(rest.toReversed(), Math.max(left, HINT_TOKENS)).reverse() : [];
  const cut = rest.length - tail.length;
  return [...head, ...(cut > 0 ? [`[… ${cut} lines]`] : []), ...tail];
}
