import { type EntryOf, type Log, type LogEntry, type Passage, passageLabel, type Sight } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import type { Tree } from "../workspace/tree.js";
import {
  chunksOf,
  joinSights,
  linesIn,
  locate,
  merged,
  openSource,
  passagesOf,
  type Range,
  type Source,
  showRanges,
} from "./source.js";

/** The code that a reset keeps, as it is now. */
export interface WorkingSet extends Required<Sight> {
  text: string;
  /** What was worked on and has no room, best first. */
  dropped: Passage[];
}

export interface Wishes {
  budget: number;
  /** What the model said last. The symbols that this names are worth more. */
  words: string;
  /** Text that the new prompt holds anyway. */
  inView: string;
  /** More code to weigh, as if it had come up in the last step. */
  offered: readonly Passage[];
}

/** What it is worth that a line came up in this way in the last step. */
const WORTH: Record<Passage["by"], number> = { edit: 1.5, read: 1, match: 0.1, frame: 0.15, ranked: 0.15 };
/** The part of that worth which is left after each further step. */
const FADE = 0.85;
/** What was changed is likely to be changed again, however long ago that was. */
const EDIT_FADE = 0.95;
/** Of a longer result, any one line is less likely to be what the model was after. */
const FOCUSED_LINES = 40;
const NAMED_GAIN = 3;
const LEAST_WORTH = 0.02;
const MOST_STEPS = 60;
const MOST_FILES = 12;
/** A symbol this short is kept or dropped whole. Of a longer one, a line comes with this many around it. */
const WHOLE_LINES = 16;
const MARGIN_LINES = 3;
const PIECE_LINES = 12;
const HEADING_TOKENS = 6;
const MOST_DROPPED = 12;

/** Some lines of one symbol that are kept or dropped together. */
interface Piece {
  source: Source;
  range: Range;
  worth: number;
  by: Passage["by"];
}

export async function workingSet(tree: Tree, log: Log, wishes: Wishes): Promise<WorkingSet> {
  const touches = touchesIn(log, wishes.offered);
  const paths = [...new Set(touches.toSorted((a, b) => b.worth - a.worth).map(({ passage }) => passage.path))];
  const named = new Set(wishes.words.match(/[\p{L}\p{N}_$]{4,}/gu));
  const pieces: Piece[] = [];
  for (const path of paths.slice(0, MOST_FILES)) {
    const source = await openSource(tree, path);
    if (source) pieces.push(...piecesOf(source, touches, named));
  }

  const kept: Piece[] = [];
  const dropped: Piece[] = [];
  let room = wishes.budget;
  for (const piece of pieces.sort((a, b) => b.worth - a.worth)) {
    const text = linesIn(piece.source, piece.range).join("\n");
    if (text.trim() === "" || (piece.range[1] - piece.range[0] >= MARGIN_LINES && wishes.inView.includes(text)))
      continue;
    const isNewFile = !kept.some(({ source }) => source === piece.source);
    const cost = estimateTokens(isNewFile ? piece.source.path + text : text) + HEADING_TOKENS;
    (cost <= room ? kept : dropped).push(piece);
    if (cost <= room) room -= cost;
  }

  // In an order that does not depend on worth, two resets share a longer prefix.
  const sources = [...new Set(kept.map(({ source }) => source))].sort((a, b) => (a.path < b.path ? -1 : 1));
  const rangesIn = (source: Source) =>
    merged(
      kept.flatMap((piece) => (piece.source === source ? [piece.range] : [])),
      2,
    );
  const passages = (some: Piece[]) => some.flatMap(({ source, range, by }) => passagesOf(source, [range], by));
  return {
    text: sources.map((source) => showRanges(source, rangesIn(source))).join("\n"),
    ...joinSights([{ passages: passages(kept) }, ...sources.map(({ path, hash }) => ({ hashes: { [path]: hash } }))]),
    dropped: passages(dropped.slice(0, MOST_DROPPED)),
  };
}

const REASONS: Record<Passage["by"], string> = {
  edit: "edited",
  read: "read",
  match: "found by grep",
  frame: "on a stack",
  ranked: "ranked for the task",
};

/** For the user: the code that a reset kept and dropped, and why each had a claim. */
export function describeWorkingSet({
  passages = [],
  dropped = [],
}: Pick<EntryOf<"reset">, "passages" | "dropped">): string[] {
  const listed = (title: string, some: Passage[]) => {
    const reasons = new Map(some.toReversed().map((passage) => [passageLabel(passage), REASONS[passage.by]]));
    return reasons.size > 0 ? [title, ...[...reasons].reverse().map(([label, why]) => `  ${label} (${why})`)] : [];
  };
  return [...listed("In view:", passages), ...listed("Dropped, as older or less used:", dropped)];
}

interface Touch {
  passage: Passage;
  worth: number;
}

function touchesIn(log: Log, offered: readonly Passage[]): Touch[] {
  const touches: Touch[] = [];
  const add = (passages: readonly Passage[], age: number) => {
    const lines = passages.reduce((sum, { count }) => sum + count, 0);
    const focus = Math.min(1, Math.sqrt(FOCUSED_LINES / lines));
    for (const passage of passages) {
      touches.push({ passage, worth: WORTH[passage.by] * focus * (passage.by === "edit" ? EDIT_FADE : FADE) ** age });
    }
  };
  add(offered, 0);
  for (let at = log.length - 1, age = 0; at >= 0 && age < MOST_STEPS; at--) {
    const entry = log[at] as LogEntry;
    if (entry.type === "reply") age++;
    // What a reset kept has not come up again by being kept, or it would stay for ever.
    else if ("passages" in entry && (entry.type !== "reset" || entry.reason === "start"))
      add(entry.passages ?? [], age);
  }
  return touches;
}

function piecesOf(source: Source, touches: readonly Touch[], named: ReadonlySet<string>): Piece[] {
  const worth = new Float64Array(source.lines.length + 1);
  const strongest: Touch[] = [];
  for (const touch of touches) {
    const range = touch.passage.path === source.path ? locate(source, touch.passage) : undefined;
    const margin = touch.passage.by === "read" || touch.passage.by === "ranked" ? 0 : MARGIN_LINES;
    for (let line = Math.max(1, (range?.[0] ?? Infinity) - margin); range && line <= range[1] + margin; line++) {
      worth[line] = (worth[line] ?? 0) + touch.worth;
      if (touch.worth > (strongest[line]?.worth ?? 0)) strongest[line] = touch;
    }
  }

  return chunksOf(source).flatMap(({ name, startLine, endLine }) => {
    const gain = named.has(name.replace(/^.*\./, "")) ? NAMED_GAIN : 1;
    const length = endLine - startLine + 1;
    const count = length <= WHOLE_LINES ? 1 : Math.ceil(length / PIECE_LINES);
    const border = (at: number) => startLine + Math.round((at * length) / count);
    const ranges = Array.from({ length: count }, (_, at): Range => [border(at), border(at + 1) - 1]);
    const meanOf = ([from, to]: Range) => worth.subarray(from, to + 1).reduce((a, b) => a + b, 0) / (to - from + 1);
    const symbolWorth = meanOf([startLine, endLine]);
    return ranges.flatMap((range) => {
      // An edit reaches past the lines that led to it, so a piece shares in the worth of its symbol.
      const own = gain * (meanOf(range) + symbolWorth / 2);
      const by = strongest.slice(startLine, endLine + 1).find(Boolean)?.passage.by ?? "read";
      return own >= LEAST_WORTH ? { source, range, worth: own, by } : [];
    });
  });
}
