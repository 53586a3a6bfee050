import { estimateTokens } from "../model/estimate.js";

const CUT = "\n[…]\n";
const HEAD_SHARE = 0.7;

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
