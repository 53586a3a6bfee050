import type { EntryOf, Log, LogEntry, Passage } from "../memory/log.js";
import type { Tree } from "../workspace/tree.js";
import { printedRanges } from "./output/printed-source.js";
import { locate, openSource, type Range, type Source } from "./source.js";

// How likely the model is to need each line again, going by what it has done and said.

/** Some lines of one symbol that are kept or dropped together. */
export interface Piece {
  source: Source;
  range: Range;
  worth: number;
  /** What gave its symbol most of that worth. */
  by: Passage["by"];
}

// These were chosen on recorded runs of a 35B model: see "The working set" in docs/benchmarks.md.

/** What it is worth that a line came up in this way in the last step. */
const WORTH = { edit: 2.5, read: 1, match: 0.1, frame: 0.15, ranked: 0.15, quoted: 2 };
/** The part of that which is left after each further step. What was changed is likely to be changed again. */
const FADE = { usual: 0.9, edit: 0.98, words: 0.92 };
/** What a line is worth for all of the run if the ranker is sure that the change goes there. */
const SUSPECT_WORTH = 3;
/** Past these many lines, each line of a result is less likely to be what the model was after. */
const FOCUS = { lines: 40, power: 0.8 };
/** A symbol of up to `whole` lines is one piece. A line that was pointed at comes with a `margin` around it. */
const LINES = { whole: 16, piece: 12, margin: 3, classHead: 7 };
/** How much of a symbol's worth its pieces share in, and how much of a method's worth the head of its class has. */
const SHARED = { symbol: 0.5, classHead: 0.6 };
const MOST_STEPS = 60;
const MOST_SAID = 12;
const MOST_FILES = 12;
const LEAST_WORTH = 0.02;
const WORD = /[\p{L}\p{N}_$]{3,}/gu;

interface Touch {
  passage: Passage;
  worth: number;
}

/** What the model thought and said in one step. */
interface Remark {
  lines: string[];
  words: Set<string>;
  /** The words that it marked as code. */
  names: Set<string>;
  weight: number;
}

/** Best first. */
export async function valuedPieces(
  tree: Tree,
  log: Log,
  suspects: NonNullable<EntryOf<"reset">["suspects"]>,
): Promise<Piece[]> {
  const { touches, remarks } = recentWork(log);
  touches.push(...suspects.map(({ chance, ...passage }) => ({ passage, worth: SUSPECT_WORTH * chance })));
  const paths = new Set(touches.toSorted((a, b) => b.worth - a.worth).map(({ passage }) => passage.path));
  const pieces: Piece[] = [];
  for (const path of [...paths].slice(0, MOST_FILES)) {
    const source = await openSource(tree, path);
    if (source)
      pieces.push(
        ...piecesOf(
          source,
          touches.filter(({ passage }) => passage.path === path),
          remarks,
        ),
      );
  }
  return pieces.sort((a, b) => b.worth - a.worth);
}

function recentWork(log: Log): { touches: Touch[]; remarks: Remark[] } {
  const touches: Touch[] = [];
  const remarks: Remark[] = [];
  for (let at = log.length - 1, age = 0; at >= 0 && age < MOST_STEPS; at--) {
    const entry = log[at] as LogEntry;
    if (entry.type === "reply") {
      const said = `${entry.reasoning ?? ""}\n${entry.text}`;
      if (age < MOST_SAID)
        remarks.push({
          lines: said.split("\n"),
          words: new Set(said.match(WORD)),
          names: new Set(
            said
              .match(/`[^`\n]+`/g)
              ?.join()
              .match(WORD),
          ),
          weight: FADE.words ** age,
        });
      age++;
    }
    // What a reset kept has not come up again by being kept, or it would stay for ever.
    const passages = entry.type === "result" || entry.type === "note" ? (entry.passages ?? []) : [];
    // Of a longer result, any one line is less likely to be what the model was after.
    const focus = Math.min(1, (FOCUS.lines / passages.reduce((sum, { count }) => sum + count, 0)) ** FOCUS.power);
    for (const passage of passages) {
      touches.push({
        passage,
        worth: WORTH[passage.by] * focus * (passage.by === "edit" ? FADE.edit : FADE.usual) ** age,
      });
    }
  }
  return { touches, remarks };
}

function piecesOf(source: Source, touches: readonly Touch[], remarks: readonly Remark[]): Piece[] {
  const worth = new Float64Array(source.lines.length + 1);
  const add = ([from, to]: Range, amount: number) => {
    for (let line = Math.max(1, from); line <= Math.min(to, source.lines.length); line++)
      worth[line] = (worth[line] ?? 0) + amount;
  };
  for (const { passage, worth } of touches) {
    const range = locate(source, passage);
    const margin = passage.by === "read" || passage.by === "ranked" ? 0 : LINES.margin;
    if (range) add([range[0] - margin, range[1] + margin], worth);
  }
  for (const { lines, weight } of remarks) {
    for (const range of lines.length > 4 ? printedRanges(source, lines) : []) add(range, WORTH.quoted * weight);
  }

  const chunks = source.chunks;
  const shortName = (name: string) => name.replace(/^.*\./, "");
  const namesakes = new Map<string, number>();
  for (const { name } of chunks) namesakes.set(shortName(name), (namesakes.get(shortName(name)) ?? 0) + 1);

  const pieces = chunks.flatMap(({ name, kind, startLine, endLine }) => {
    const [short, owner] = [shortName(name), name.split(".").at(-2) ?? ""];
    // A name that is a plain word, or that several symbols have, points at this one only if marked as code, or along with its class.
    const isTelling = (names: Set<string>) =>
      namesakes.get(short) === 1 && (/_|.[A-Z]/.test(short) || names.has(short));
    const naming = remarks.filter(
      ({ words, names }) => kind !== "module" && words.has(short) && (isTelling(names) || words.has(owner)),
    );
    const named = Math.sqrt(naming.reduce((sum, { weight }) => sum + weight ** 2, 0));
    const meanOf = ([from, to]: Range) => worth.subarray(from, to + 1).reduce((a, b) => a + b, 0) / (to - from + 1);
    const whole = meanOf([startLine, endLine]);
    if (whole === 0 && named === 0) return [];

    const length = endLine - startLine + 1;
    const count = length <= LINES.whole ? 1 : Math.ceil(length / LINES.piece);
    const border = (at: number) => startLine + Math.round((at * length) / count);
    const own = touches.filter(({ passage }) => passage.symbol === name);
    const by = own.toSorted((a, b) => b.worth - a.worth)[0]?.passage.by ?? "read";
    return Array.from({ length: count }, (_, at) => {
      const range: Range = [border(at), border(at + 1) - 1];
      // An edit reaches past the lines that led to it, so a piece shares in the worth of its symbol.
      const seen = meanOf(range) + SHARED.symbol * whole;
      return { source, name, range, by, worth: seen * (1 + named) + named / (2 * count) };
    }).filter((piece) => piece.worth >= LEAST_WORTH);
  });
  // A method is read and edited along with the head of its class.
  const heads = chunks.flatMap(({ name, kind, startLine, endLine }) => {
    const members = kind === "class" ? pieces.filter((piece) => piece.name.startsWith(`${name}.`)) : [];
    const [best] = members.sort((a, b) => b.worth - a.worth);
    const range: Range = [startLine, endLine - startLine < LINES.classHead ? endLine : startLine];
    return best ? { ...best, range, worth: best.worth * SHARED.classHead } : [];
  });
  return [...pieces, ...heads];
}
