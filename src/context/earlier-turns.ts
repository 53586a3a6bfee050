import { someOf } from "../lists.js";
import { entriesOf, type Log, lastOf } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import { clip, firstLines, oneLine } from "./clip.js";

const LATEST_SHARE = 0.6;
const OLDER_TOKENS = 60;
const MOST_PLACES = 3;
const MOST_UNDONE = 5;
const UNDONE_TOKENS = 15;

/** The conversation so far: the latest turn at some length, and those before it as a line each, as far as they fit. */
export function showEarlierTurns(log: Log, budget: number): string {
  const starts = log.flatMap(({ type }, at) => (type === "user" ? at : []));
  const [latest, ...older] = starts.map((start, at) => log.slice(start, starts[at + 1])).reverse();
  if (!latest) return "";
  const last = showTurn(latest, older.length > 0 ? budget * LATEST_SHARE : budget, clip);
  const lines = older.slice(0, budget / 10).map((turn) => showTurn(turn, OLDER_TOKENS, oneLine));
  const shown = lines.length > 0 ? firstLines(lines, budget - estimateTokens(last)) : [];
  return ["Earlier in this conversation:", ...shown.reverse(), last].join("\n");
}

/** The log still tells of these changes as made. */
export function showUndone(tasks: readonly string[]): string {
  const latest = tasks.slice(-MOST_UNDONE).map((task) => `"${oneLine(task, UNDONE_TOKENS)}"`);
  return latest.length > 0 ? `The user has undone what you changed for ${latest.join(", ")}.` : "";
}

function showTurn(turn: Log, budget: number, cut: typeof clip): string {
  const asked = `- User: ${cut(lastOf(turn, "user")?.text ?? "", budget / 3)}`;
  // A turn with neither ending ran on into a message that the user sent meanwhile.
  const unjudged = lastOf(turn, "interrupt") ? "interrupted" : "went on";
  const { status = unjudged, answer = "" } = lastOf(turn, "verdict") ?? {};
  const changed = [...new Set(entriesOf(turn, "result").flatMap(({ changed = [] }) => changed))];
  const facts = [
    ...(changed.length > 0 ? [`changed ${someOf(changed, MOST_PLACES)}`] : []),
    ...(["answered", "verified"].includes(status) ? [] : [status]),
  ];
  const outcome = facts.length > 0 ? `(${facts.join("; ")}) ` : "";
  return `${asked} You: ${cut(outcome + answer, budget - estimateTokens(asked))}`;
}
