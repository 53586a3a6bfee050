import type { Line } from "../../context/excerpt.js";
import { indentOf } from "../../edit/indent.js";
import { sharedLength } from "../../model/prefix.js";
import { type Doubt, firstWord, lineAt } from "./doubts.js";

/** New text for one line of the file; several lines insert, and none deletes. */
export interface LineEdit {
  number: number;
  lines: string[];
}

/** Continues the scored text, cut at a doubt, with `written`; undefined if the line does not end. */
export type FinishLine = (written: string) => Promise<string | undefined>;

const OPENS_BLOCK = /[:{]\s*((#|\/\/) .*)?$/;

/** The edits that follow from one doubt. The model chooses all that they add or move, but for a block's closing brace. */
export async function editsFrom(lines: readonly Line[], doubt: Doubt, finishLine: FinishLine): Promise<LineEdit[]> {
  const { line, start } = lineAt(lines, doubt.offset);
  const { number, text } = line;
  if (number === undefined) return [];
  const { way, actual, alternative } = doubt;
  const head = text.slice(0, doubt.offset - start);
  const tail = text.slice(head.length);
  const edit = (...replacement: string[]) => ({ number, lines: replacement });
  const withWord = (word: string) => edit(head + word + tail.slice(firstWord(tail).length));
  if (way === "swap") return [withWord(alternative)];
  if (way === "add") return [edit(head + alternative + (/\w$/.test(alternative) ? " " : "") + tail.trimStart())];

  const [sameLine = "", ...nextLines] = alternative.split("\n");
  if (nextLines.length > 0 && !actual.includes("\n"))
    return [(head + sameLine).trim() ? edit(head + sameLine) : edit()];

  const rest = await finishLine(alternative);
  if (rest === undefined) return way === "finish" && nextLines.length === 0 ? [withWord(alternative)] : [];
  // The model ends this line and goes on with one that is not there.
  const withBody = (opener: string) => completeBlock(opener, lines, (more) => finishLine(alternative + rest + more));
  if (nextLines.length > 0) {
    const added = await withBody((nextLines.at(-1) ?? "") + rest);
    return added ? [edit(head + sameLine, ...added)] : [];
  }

  const finished = head + alternative + rest;
  // A line that opens a block cannot take the place of one that does not, so it can only be missing above it.
  if (way === "finish" && (OPENS_BLOCK.test(text) || !OPENS_BLOCK.test(finished))) {
    // A token is often half a name: this takes the model's whole word, and the rest of the line as it was.
    const word = firstWord(alternative + rest);
    const isLikeForLike = /[\w$]/.test(word) === /[\w$]/.test(firstWord(tail));
    const spliced = broughtForward(text, finished).map((one) => edit(one));
    return [...spliced, ...(isLikeForLike ? [withWord(word)] : []), edit(finished)];
  }

  const added = await withBody(finished);
  return added ? [edit(...added, text)] : [];
}

/** The line and, if it opens a block, a body of one line. */
async function completeBlock(opener: string, lines: readonly Line[], finishLine: FinishLine) {
  if (!OPENS_BLOCK.test(opener)) return [opener];
  const indent = indentOf(opener);
  // A tokenizer takes a line break and its indentation as one, less a last space. After a bare break comes column 0.
  const begun = (indent + stepOf(lines)).replace(/ $/, "");
  const body = await finishLine(`\n${begun}`);
  if (body === undefined) return undefined;
  return [opener, begun + body, ...(OPENS_BLOCK.exec(opener)?.[0].startsWith("{") ? [`${indent}}`] : [])];
}

/** One level of indentation, as the first block of this code has it. */
function stepOf(lines: readonly Line[]): string {
  const indents = lines.filter(({ text }) => text.trim() !== "").map(({ text }) => indentOf(text));
  const deeper = indents.findIndex((indent, at) => indent.length > (indents[at - 1]?.length ?? Infinity));
  const step = indents[deeper]?.slice(indents[deeper - 1]?.length) ?? "";
  // Anything wider is a continued line, aligned with a bracket.
  return step.length > 0 && step.length <= 4 ? step : "    ";
}

const WORD = /[\w$]+/g;
/** A string, or a name with the members, calls and subscripts that follow it. */
const OPERAND = /\w?"(?:\\.|[^"\\])*"|\w?'(?:\\.|[^'\\])*'|[\w$]+(?:\.[\w$]+|\([^()]*\)|\[[^[\]]*\])*/g;

/**
 * The model often knows what belongs in a place, but has not read the rest of the line and makes that up. Where its
 * line goes on with something that the old one has later, these are the old line with that brought forward: in
 * exchange for what stood there, or in place of all before it.
 */
export function broughtForward(old: string, written: string): string[] {
  const parted = sharedLength(old, written);
  const from = parted - (/[\w$]*$/.exec(old.slice(0, parted))?.[0].length ?? 0);
  const [head, tail, wish] = [old.slice(0, from), old.slice(from), written.slice(from).trimStart()];

  for (const unit of [OPERAND, WORD]) {
    const [here, ...later] = tail.matchAll(unit);
    const [wanted] = later
      .filter(([text]) => text.match(WORD)?.[0] === wish.match(WORD)?.[0])
      .sort(([a], [b]) => sharedLength(b, wish) - sharedLength(a, wish));
    if (!here || !wanted) continue;
    const between = tail.slice(here.index + here[0].length, wanted.index);
    const [before, after] = [head + tail.slice(0, here.index), tail.slice(wanted.index + wanted[0].length)];
    return [before + wanted[0] + between + here[0] + after, before + wanted[0] + after];
  }
  return [];
}
