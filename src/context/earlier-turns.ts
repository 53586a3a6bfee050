import { someOf } from "../lists.js";
import { entriesOf, type Log, lastOf } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import { clip, firstLines, oneLine } from "./clip.js";

const LATEST_SHARE = 0.6;
const OLDER_TOKENS = 60;
const MOST_PLACES = 3;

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

function showTurn(turn: Log, budget: number, cut: typeof clip): string {
  const asked = `- User: ${cut(lastOf(turn, "user")?.text ?? "", budget / 3)}`;
  // A turn with neither ending ran on into a message that the user sent meanwhile.
  const unjudged = lastOf(turn, "interrupt") ? "interrupted" : "went on";
  const { status = unjudged, answer = "" } = lastOf(turn, "verdict") ?? {};
  const changed = [...new Set(entriesOf(turn, "result").flatMap(({ changed = [] }) => changed))];
  const outcome =
    changed.length > 0 ? `(changed ${someOf(changed, MOST_PLACES)}) ` : status === "answered" ? "" : `(${status}) `;
  return `${asked} You: ${cut(outcome + answer, budget - estimateTokens(asked))}`;
}
