import type { Line } from "../../context/excerpt.js";
import type { Doubt } from "./doubts.js";

/** How many places above its first use to try a definition in. */
const PLACES = 4;
const NEAREST_CHANCE = 0.1;
const KEYWORDS: [files: RegExp, keyword: string][] = [
  [/\.[cm]?[jt]sx?$/, "const "],
  [/\.rs$/, "let "],
];

/**
 * Has the model finish a line that begins with a name which a failure calls undefined. Reading from the top, it has
 * not yet seen the use, and so would never doubt that such a line is missing.
 */
export function missingDefinitions(path: string, lines: readonly Line[], name: string): Doubt[] {
  const use = lines.findIndex(({ text }) => text.split(/[^\w$.]+/).some((word) => word.split(".")[0] === name));
  const keyword = KEYWORDS.find(([files]) => files.test(path))?.[1] ?? "";
  const places: Doubt[] = [];
  for (let at = use, depth = Infinity; at > 0 && places.length < PLACES; at--) {
    const { number, text } = lines[at] as Line;
    const indent = text.search(/\S/);
    if (number === undefined || indent < 0 || indent > depth) continue;
    depth = indent;
    // A token takes the space before it along.
    const column = text[indent - 1] === " " ? indent - 1 : indent;
    places.push({
      way: "insert",
      offset: lines.slice(0, at).reduce((sum, line) => sum + line.text.length + 1, column),
      actual: "",
      alternative: text.slice(column, indent) + keyword + name,
      chance: NEAREST_CHANCE / (places.length + 1),
    });
  }
  return places;
}
