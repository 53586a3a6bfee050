import { z } from "zod";
import type { Line } from "../../context/excerpt.js";
import type { ScoredToken, TokenChoice } from "../../model/model.js";
import type { LineClues } from "../../search/line-clues.js";
import { softmax } from "../../search/network.js";
import { Tally } from "../../search/signal.js";
import { DOUBT_WEIGHTS } from "./doubt-weights.js";

/** A place where the model would rather have written something else, and one way to let it. */
export const doubtSchema = z.object({
  /** Put the alternative in the token's place, or before it; finish the line from it; or put that line above this one. */
  way: z.enum(["swap", "add", "finish", "insert"]),
  /** The token's place in the scored text. */
  offset: z.number(),
  actual: z.string(),
  alternative: z.string(),
  /** That this is the repair, if the fault is in this code. */
  chance: z.number(),
});

export type Doubt = z.infer<typeof doubtSchema>;
export type Traits = Partial<Record<keyof typeof DOUBT_WEIGHTS, number>>;
export type Measured = Omit<Doubt, "chance"> & { traits: Traits };

/** The code that the model has read, and all else that is known of it. */
export interface Reading {
  lines: readonly Line[];
  fileLines: readonly string[];
  comment: string;
  cluesOf(line: number): LineClues | undefined;
  /** The words that the failures single out. */
  blamed: ReadonlySet<string>;
}

const WORD = /[\w$]+/g;
const OPERATOR = /^([-+*/%<>=!&|^?]+|and|or|not|is|in)$/;
/** An operator that came next would need a right side too. */
const ENDS_OPERAND = /[\w$)\]](?<!\b(if|elif|while|return|assert|and|or))$/;
const LITERAL = /^(\d+|true|false|none|null|nil|undefined)$/i;
const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
/** Beyond this, more surprise is only a rarer word. */
const MOST_SURPRISE = 12;

/** The line that holds an offset into the lines' text, and where that line starts. */
export function lineAt(lines: readonly Line[], offset: number): { line: Line; start: number } {
  let start = 0;
  for (const line of lines) {
    if (offset <= start + line.text.length) return { line, start };
    start += line.text.length + 1;
  }
  return { line: { text: "" }, start };
}

/** The word or operator that starts a text, with the space before it. */
export function firstWord(text: string): string {
  return /^ *([\w$]+|[-+*/%<>=!&|^?]+|[^\w\s])/.exec(text)?.[0] ?? "";
}

/** The likeliest repairs, best first. */
export function findDoubts(reading: Reading, tokens: readonly ScoredToken[]): Doubt[] {
  const measured = measureDoubts(reading, tokens);
  const weigh = (traits: Traits) =>
    Object.entries(DOUBT_WEIGHTS).reduce(
      (sum, [name, weight]) => sum + weight * (traits[name as keyof Traits] ?? 0),
      0,
    );
  const chances = softmax([...measured.map(({ traits }) => weigh(traits)), DOUBT_WEIGHTS.none]);
  return measured
    .map(({ traits: _, ...doubt }, at) => ({ ...doubt, chance: chances[at] ?? 0 }))
    .sort((a, b) => b.chance - a.chance);
}

/** Every doubt that a test could notice, with the traits that tell a fault from code which is only unusual. */
export function measureDoubts(reading: Reading, tokens: readonly ScoredToken[]): Measured[] {
  const { lines, fileLines, comment, cluesOf, blamed } = reading;
  const inFile = wordCounts(fileLines);
  const nearby = [...wordCounts(lines.map(({ text }) => text)).keys()];

  return tokens.flatMap((token) => {
    const { line, start } = lineAt(lines, token.offset);
    const column = token.offset - start;
    const clues = line.number === undefined || column < 0 ? undefined : cluesOf(line.number);
    // Of a comment only the start matters: a missing line may belong there.
    const commentAt = line.text.search(new RegExp(`(^|\\s)${comment}`));
    if (!clues || (commentAt >= 0 && column > line.text.indexOf(comment, commentAt))) return [];

    const [head, tail] = [line.text.slice(0, column), line.text.slice(column)];
    const stem = /^[\w$]/.test(tail) ? (/[\w$]*$/.exec(head)?.[0] ?? "") : "";
    const word = stem + firstWord(tail).trim();
    const isName = /^[a-z_$]/i.test(word);
    const before = lines.slice(0, lines.indexOf(line)).map(({ text }) => text);
    const later = tail.match(WORD)?.slice(1) ?? [];
    const place = {
      ...clues,
      surprise: Math.min(-token.logprob, MOST_SURPRISE),
      inString: +[...line.text.matchAll(STRING)].some(
        ({ 0: text, index }) => index < column && column < index + text.length,
      ),
      blamed: +blamed.has(word),
      loneName: +(isName && inFile.of(word) === 1),
      newName: +(isName && !wordCounts([...before, head]).has(word)),
      midWord: +(stem !== ""),
    };

    return token.alternatives
      .filter(({ text }) => isRealChange(token.text, text))
      .flatMap((other) => {
        const begun = (/^[\w$]/.test(other.text) ? (/[\w$]*$/.exec(head)?.[0] ?? "") : "") + other.text.trim();
        const traits = {
          ...place,
          doubt: -other.logprob,
          knownName: +nearby.some((name) => name !== word && begun !== "" && name.startsWith(begun)),
          comesLater: +later.some((name) => name !== word && begun !== "" && name.startsWith(begun)),
        };
        const isWhole = stem === "" && other.text.trim() !== word && inFile.has(other.text.trim());
        return waysFor(head, word, other, isWhole, traits).map((way) => ({
          ...way,
          offset: token.offset,
          actual: token.text,
          alternative: other.text,
        }));
      });
  });
}

function waysFor(head: string, word: string, other: TokenChoice, isKnownWord: boolean, traits: Traits) {
  const ways: Pick<Measured, "way" | "traits">[] = [];
  const add = (way: Doubt["way"], own: Traits) => ways.push({ way, traits: { ...traits, ...own } });
  const pair = [word, other.text.trim()];
  const startsLine = head.trim() === "";

  if (pair.every((text) => OPERATOR.test(text))) add("swap", { swapOperator: 1 });
  else if (OPERATOR.test(other.text.trim()) && !ENDS_OPERAND.test(head)) add("add", { addOperator: 1 });
  else if (pair.every((text) => LITERAL.test(text))) add("swap", { swapLiteral: 1 });
  else if (isKnownWord && /^[\w$]/.test(word)) add("swap", { swapName: 1 });
  add("finish", { finishWholeLine: +startsLine, finishAtBreak: +other.text.includes("\n") });

  // A missing line may begin as the next one does, up to its `=` or through its condition.
  const isAlike = /^\s*([\w$. ]*|if\b.*)$/.test(head) && !other.text.includes("\n");
  const { crashed = 0, surprise = 0 } = traits;
  if (isAlike)
    add("insert", { insert: 1, insertAlike: +!startsLine, insertCrashed: crashed, insertSurprise: surprise });
  return ways;
}

function wordCounts(lines: readonly string[]): Tally<string> {
  const counts = new Tally<string>();
  for (const line of lines) for (const [word] of line.matchAll(WORD)) counts.add(word, 1);
  return counts;
}

/** Other quotes, other spacing, a blank line or a comment would change nothing that a test can see. */
function isRealChange(actual: string, alternative: string): boolean {
  const essence = (text: string) => text.replaceAll("'", '"').replace(/\s/g, "");
  const depth = (text: string) => (text.includes("\n") ? text.length - text.lastIndexOf("\n") : 0);
  if (/^\s*(#|\/\/ |\/\*|"""|<\|)/.test(alternative) || alternative === "") return false;
  return essence(actual) !== essence(alternative) || (depth(actual) > 0 && depth(alternative) > depth(actual));
}
