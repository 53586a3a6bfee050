import { firstLines, fitting, oneLine } from "../../context/clip.js";
import { estimateTokens } from "../../model/estimate.js";
import type { Handoff } from "./steps.js";

const SHARES = { latest: 0.5, summaries: 0.3 };
const SUMMARY_TOKENS = 45;

/**
 * The run so far, in a budget that does not grow with it: the latest handoff whole, those before it as a line each,
 * and of the oldest only the key facts.
 */
export function showHistory(history: readonly Handoff[], budget: number): string {
  const [latest, ...earlier] = history.toReversed();
  if (!latest) return "";
  const whole = showHandoff(latest, earlier.length > 0 ? budget * SHARES.latest : budget);
  const summaries = earlier.length > 0 ? firstLines(earlier.map(summaryOf), budget * SHARES.summaries) : [];
  const room = budget - estimateTokens([whole, ...summaries].join("\n"));
  const facts = fitting(keyFacts(earlier.slice(summaries.length)), room);
  return ["Progress so far:", ...facts, ...summaries.toReversed(), whole].join("\n");
}

function summaryOf({ done, goal }: Handoff): string {
  return `- earlier: ${oneLine(done || goal, SUMMARY_TOKENS)}`;
}

function showHandoff({ done, learned, tried, next }: Handoff, budget: number): string {
  const fields = Object.entries({ did: done, learned: learned.join(" "), tried, next }).filter(
    ([, text]) => text !== "",
  );
  // The shortest go first, and leave what they do not need to the rest.
  const lines = new Map<string, string>();
  let room = budget;
  for (const [name, text] of fields.toSorted((a, b) => a[1].length - b[1].length)) {
    const line = `- ${name}: ${oneLine(text, room / (fields.length - lines.size))}`;
    lines.set(name, line);
    room -= estimateTokens(line);
  }
  return fields.map(([name]) => lines.get(name)).join("\n");
}

/** What was learned, with whatever came up most often first, and then the latest. */
function keyFacts(handoffs: readonly Handoff[]): string[] {
  const counts = new Map<string, number>();
  for (const fact of handoffs.flatMap(({ learned }) => learned)) counts.set(fact, (counts.get(fact) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([fact]) => `- ${oneLine(fact, SUMMARY_TOKENS)}`);
}
