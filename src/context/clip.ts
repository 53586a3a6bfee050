import { estimateTokens } from "../model/estimate.js";

const CUT = "\n[…]\n";
const HEAD_SHARE = 0.7;
/** Spares counting the tokens of a line that is megabytes long. */
const MOST_CHARACTERS_PER_TOKEN = 20;

/** The text if it fits the budget; else its start and its end, with the cut marked. */
export function clip(text: string, budget: number): string {
  let clipped = text;
  let kept = text.length;
  for (let tokens = estimateTokens(text); tokens > budget; tokens = estimateTokens(clipped)) {
    kept = Math.floor(kept * Math.min(0.95, budget / tokens));
    if (kept <= 0) return "";
    const head = Math.ceil(kept * HEAD_SHARE);
    const tail = text.slice(text.length - (kept - head));
    // A cut between the halves of a surrogate pair would leave text that some servers refuse.
    clipped = text.slice(0, head).replace(/[\ud800-\udbff]$/, "") + CUT + tail.replace(/^[\udc00-\udfff]/, "");
  }
  return clipped;
}

/** Each line in turn, if there is still room for it. */
export function fitting(lines: readonly string[], budget: number): string[] {
  let room = budget;
  return lines.filter((line) => {
    const cost = estimateTokens(line) + 1;
    if (cost > room) return false;
    room -= cost;
    return true;
  });
}

/** The first lines that fit together. A line that is too long by itself is clipped, so that there is always one. */
export function firstLines(lines: readonly string[], budget: number): string[] {
  let room = budget;
  const over = lines.findIndex((line) => {
    room -= estimateTokens(line.slice(0, budget * MOST_CHARACTERS_PER_TOKEN)) + 1;
    return room < 0 || line.length > budget * MOST_CHARACTERS_PER_TOKEN;
  });
  if (over === 0) return [clip(lines[0] ?? "", budget).replaceAll("\n", " ")];
  return over < 0 ? [...lines] : lines.slice(0, over);
}

/** The text on one line: all of it if it fits, or else as many of its first words as do. */
export function oneLine(text: string, budget: number): string {
  const flat = text.trim().replace(/\s+/g, " ");
  const [head = "", tail] = clip(flat, budget).split(CUT);
  if (tail === undefined) return head;
  const longer = flat.slice(0, head.length + tail.length);
  return `${longer.slice(0, Math.max(head.length, longer.lastIndexOf(" "))).replace(/[\ud800-\udbff]$/, "")}…`;
}
