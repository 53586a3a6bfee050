import { anchorLabel } from "../memory/anchors.js";
import type { Entry } from "../memory/entries.js";
import { fitting, oneLine } from "./clip.js";

const MOST_ENTRY_TOKENS = 120;
const MOST_ANCHORS_SHOWN = 2;

/** As many entries as fit, in their order, a line each. */
export function showEntries(entries: readonly (Entry & { stale: boolean })[], budget: number): string {
  const lines = entries.map(({ kind, text, anchors, stale }) => {
    const places = anchors.slice(0, MOST_ANCHORS_SHOWN).map(anchorLabel);
    const unnamed = places.filter((place) => !text.includes(place));
    const where = unnamed.length > 0 ? ` (${unnamed.join(kind === "link" ? " -> " : ", ")})` : "";
    const said = oneLine(text, Math.min(MOST_ENTRY_TOKENS, budget * 0.7));
    return `- ${kind}${where}: ${said}${stale ? " [stale: that code has changed since]" : ""}`;
  });
  return fitting([...new Set(lines)], budget).join("\n");
}
