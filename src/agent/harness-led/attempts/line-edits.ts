import type { Line } from "../../../context/excerpt.js";
import { type Doubt, lineAt } from "./doubts.js";

/** New text for one line of the file; several lines insert, and none deletes. */
export interface LineEdit {
  number: number;
  lines: string[];
}

/** Continues the scored text, cut at a doubt, with `written`; undefined if the line does not end. */
export type FinishLine = (written: string) => Promise<string | undefined>;

const OPENS_BLOCK = /[:{]\s*$/;
const FIRST_WORD = /^\s*(\w+|[^\w\s]+)/;

/** The edits that follow from one doubt. Every character that they add was written by the model. */
export async function editsFrom(lines: readonly Line[], doubt: Doubt, finishLine: FinishLine): Promise<LineEdit[]> {
  const { line, start } = lineAt(lines, doubt.offset);
  const { number, text } = line;
  if (number === undefined) return [];
  const { actual, alternative } = doubt;
  const head = text.slice(0, doubt.offset - start);
  const tail = text.slice(head.length);
  const edit = (...replacement: string[]) => ({ number, lines: replacement });

  const [sameLine = "", ...nextLines] = alternative.split("\n");
  if (nextLines.length > 0 && !actual.includes("\n"))
    return [(head + sameLine).trim() ? edit(head + sameLine) : edit()];

  const rest = await finishLine(alternative);
  const swapped = edit(head + alternative + tail.slice(actual.split("\n", 1)[0]?.length));
  if (rest === undefined) return nextLines.length > 0 ? [] : [swapped];
  // The model ends this line and goes on with one that is not there.
  if (nextLines.length > 0) return [edit(head + sameLine, (nextLines.at(-1) ?? "") + rest)];

  const finished = head + alternative + rest;
  // A token is often half a name: this takes the model's whole word, and the rest of the line as it was.
  const word = FIRST_WORD.exec(alternative + rest)?.[0] ?? alternative;
  const edits = [edit(head + word + tail.replace(FIRST_WORD, "")), swapped, edit(finished)];
  if (head.trim() !== "") return edits;

  const body = OPENS_BLOCK.test(finished) ? await finishLine(`${alternative}${rest}\n`) : undefined;
  const closer = finished.trimEnd().endsWith("{") ? [`${/^\s*/.exec(finished)?.[0]}}`] : [];
  return [body === undefined ? edit(finished, text) : edit(finished, body, ...closer, text), ...edits];
}
