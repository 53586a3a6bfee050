import { estimateTokens } from "../model/estimate.js";
import { clip } from "./clip.js";

const CUT = "[…]";
/** More than this of a pasted log is never read. */
const MOST_CHARACTERS = 60_000;
const LONGEST_LINE_SHARE = 0.3;

/** What marks a line of a report as worth more, or less, than plain prose. */
const MARKS: [RegExp, number][] = [
  [/\b\w*(Error|Exception|Warning)\b|\bpanic|\bassert/, 2],
  [/\b(expect\w*|should|must|instead|actual\w*|fail\w*|wrong\w*|never|always|do not|don't)\b/i, 1.5],
  [/`|\w\(|[a-z]_[a-z]|[a-z][A-Z]/, 1],
  [/^\s*(File "|at )|site-packages|node_modules/, -1.2],
  [/https?:\/\/|^\W*[\w -]+[:=\s]+v?\d+\.\d+\S*\s*$|^\s*- \[[ x]\]/, -0.9],
];

/**
 * The task word for word if it fits. Otherwise its title and its most telling lines, in their order, with the cuts
 * marked. Ranking always reads the original, and the run stores it.
 */
export function condense(task: string, budget: number): string {
  if (task.length <= MOST_CHARACTERS && estimateTokens(task) <= budget) return task;
  const half = MOST_CHARACTERS / 2;
  const read = task.length > MOST_CHARACTERS ? `${task.slice(0, half)}\n${task.slice(-half)}` : task;
  const lines = [...new Set(read.replace(/<!--.*?-->/gs, "").split("\n"))].filter((line) => /[\p{L}\p{N}]/u.test(line));

  const worth = (line: string, at: number) => {
    if (at === 0) return Infinity;
    const marked = MARKS.reduce((sum, [mark, gain]) => sum + (mark.test(line) ? gain : 0), 1);
    // People say what they want first, and what a log ends with last.
    return marked + 3 / (1 + at / 3) + 1 / (lines.length - at);
  };
  const ranked = lines.map((line, at) => ({ line, at, worth: worth(line, at) })).sort((a, b) => b.worth - a.worth);

  const kept = new Map<number, string>();
  let room = budget;
  for (const { line, at } of ranked) {
    const text = clip(line, at === 0 ? budget * (1 - LONGEST_LINE_SHARE) : budget * LONGEST_LINE_SHARE);
    const cost = estimateTokens(`${text}\n${CUT}\n`);
    if (cost > room) continue;
    kept.set(at, text);
    room -= cost;
  }
  const shown = lines.flatMap((_, at) => kept.get(at) ?? (kept.has(at - 1) ? CUT : []));
  return clip(shown.join("\n"), budget);
}
