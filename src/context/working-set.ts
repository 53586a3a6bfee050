import { type EntryOf, entriesOf, type Log, lastOf, type Passage, passageLabel, type Sight } from "../memory/log.js";
import { estimateTokens } from "../model/estimate.js";
import type { Tree } from "../workspace/tree.js";
import { type Piece, valuedPieces } from "./code-value.js";
import { linesIn, merged, passagesOf, showRange } from "./source.js";

/** The code that a reset keeps, as it is now. */
export interface WorkingSet extends Required<Sight> {
  text: string;
  /** What was worked on and has no room, best first. */
  dropped: Passage[];
}

export interface Wishes {
  budget: number;
  /** Text that the new prompt holds anyway. */
  inView: string;
  /** By default, those of the latest ranking. */
  suspects?: EntryOf<"reset">["suspects"];
}

const HEADING_TOKENS = 4;
/** Fewer lines may be in view by chance, as part of other code. */
const LEAST_TELLING_LINES = 3;
const MOST_DROPPED = 12;
/** Code that is worth less is dropped although there is room. A larger budget than this one lowers the bar. */
const LEAST = { worth: 0.88, budget: 1200 };

export async function workingSet(tree: Tree, log: Log, { budget, inView, ...wishes }: Wishes): Promise<WorkingSet> {
  const suspects = wishes.suspects ?? entriesOf(log, "reset").findLast((reset) => reset.suspects)?.suspects ?? [];
  const pieces = await valuedPieces(tree, log, suspects);
  const kept: Piece[] = [];
  const dropped: Piece[] = [];
  let room = budget;
  for (const piece of pieces) {
    const lines = linesIn(piece.source, piece.range);
    const text = lines.join("\n");
    if (text.trim() === "" || (lines.length >= LEAST_TELLING_LINES && inView.includes(text.trim()))) continue;
    if (
      kept.some(
        ({ source, range }) => source === piece.source && range[0] <= piece.range[0] && piece.range[1] <= range[1],
      )
    )
      continue;
    const isNewFile = !kept.some(({ source }) => source === piece.source);
    const cost = estimateTokens(isNewFile ? piece.source.path + text : text) + HEADING_TOKENS;
    // Room is no reason to keep code: all that is kept has to be read again.
    const isKept = cost <= room && piece.worth >= LEAST.worth * Math.min(1, LEAST.budget / budget);
    (isKept ? kept : dropped).push(piece);
    if (isKept) room -= cost;
  }

  const sources = [...new Set(kept.map(({ source }) => source))];
  const passages = (some: Piece[]) => some.flatMap(({ source, range, by }) => passagesOf(source, [range], by));
  return {
    text: showPieces(kept, lastOf(log, "reset")?.text ?? ""),
    passages: passages(kept),
    hashes: Object.fromEntries(sources.map(({ path, hash }) => [path, hash])),
    dropped: passages(dropped.slice(0, MOST_DROPPED)),
  };
}

/** Runs of lines that the last reset had come first, in its order, so that the server's cache holds for them. */
function showPieces(pieces: readonly Piece[], previous: string): string {
  const runs = [...new Set(pieces.map(({ source }) => source))].flatMap((source) => {
    const own = pieces.filter((piece) => piece.source === source);
    // Edited code is likely to be different next time, so it comes last.
    const place = previous.length + (own.some(({ by }) => by === "edit") ? 1 : 0);
    return merged(
      own.map(({ range }) => range),
      2,
    ).map((range) => {
      const text = showRange(source, range);
      return { path: source.path, text, place: previous.includes(text) ? previous.indexOf(text) : place };
    });
  });
  runs.sort((a, b) => a.place - b.place);
  return runs.map(({ path, text }, at) => (path === runs[at - 1]?.path ? text : `## ${path}\n${text}`)).join("\n");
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
  const inView = new Set(passages.map(passageLabel));
  const gone = dropped.filter((passage) => !inView.has(passageLabel(passage)));
  return [...listed("In view:", passages), ...listed("Dropped, as older or less used:", gone)];
}
