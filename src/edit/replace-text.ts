import { checkExists, type Draft, inJson, storedText } from "./draft.js";
import { unmasked } from "./masks.js";
import { Refusal } from "./proposal.js";
import { ambiguousRefusal, replaceEvery, replaceOnce } from "./search-replace.js";
import { toSource, toText, withText } from "./source.js";

/** Old text and its new text. Either may start or end anywhere in a line. */
export interface Replacement {
  oldText: string;
  newText: string;
  /** Replace every match. Otherwise there must be just one. */
  all?: boolean | undefined;
}

interface Match {
  at: number;
  edit: Replacement;
}

/** Text that is there as quoted is replaced as given. Only text that is not is searched for loosely. */
export function replaceText(draft: Draft, written: readonly Replacement[]): void {
  if (written.length === 0) throw new Refusal("no-edit", "There is no old and new text, so nothing changed.");
  const real = (text: string) => withLf(unmasked(text, [draft.original.text]));
  const edits = written.map((edit) => ({ ...edit, oldText: real(edit.oldText), newText: real(edit.newText) }));
  if (edits[0]?.oldText !== "") checkExists(draft);
  draft.isVerbatim = true;
  if (replaceTogether(draft, edits)) return;
  for (const [index, edit] of edits.entries()) {
    try {
      replaceOne(draft, edit);
    } catch (error) {
      if (!(error instanceof Refusal) || edits.length === 1) throw error;
      throw new Refusal(
        error.reason,
        `Edit ${index + 1} of ${edits.length} failed, so none was made. ${error.message}`,
      );
    }
  }
}

/**
 * Some models mean each edit for the file as they read it, and others for what the edit before left. Where all are
 * unique in the first and apart, both come to the same, but that one edit's new text cannot be taken for another's old.
 */
function replaceTogether(draft: Draft, edits: readonly Replacement[]): boolean {
  const text = withLf(toText(draft.source));
  const matches: Match[] = [];
  for (const edit of edits) {
    const at = text.indexOf(edit.oldText);
    if (edit.all || edit.oldText === "" || at < 0 || text.includes(edit.oldText, at + 1)) return false;
    matches.push({ at, edit });
  }
  matches.sort((one, other) => one.at - other.at);
  if (matches.some((match, index) => endOf(match) > (matches[index + 1]?.at ?? text.length))) return false;
  const parts = matches.map(({ at, edit }, index) => text.slice(endOf(matches[index - 1]), at) + edit.newText);
  draft.source = withText(draft.source, parts.join("") + text.slice(endOf(matches.at(-1))));
  return true;
}

function endOf(match: Match | undefined): number {
  return match ? match.at + match.edit.oldText.length : 0;
}

function replaceOne(draft: Draft, { oldText, newText, all }: Replacement): void {
  const text = withLf(toText(draft.source));
  const at = oldText === "" && text !== "" ? -1 : text.indexOf(oldText);
  if (at < 0 && draft.json && oldText.includes('"') && withLf(storedText(draft)).includes(oldText)) {
    inJson(draft, draft.json, (json) => replaceOne(json, { oldText, newText, all }));
  } else if (at < 0) {
    draft.isVerbatim = false;
    const hunk = { search: [...toSource(oldText).lines], replace: [...toSource(newText).lines] };
    if (all) replaceEvery(draft, hunk);
    else replaceOnce(draft, hunk, undefined);
  } else if (oldText === "") {
    draft.source = withText(draft.source, newText);
  } else if (all || !text.includes(oldText, at + 1)) {
    draft.source = withText(draft.source, text.split(oldText).join(newText));
  } else {
    throw ambiguousRefusal(draft, linesHolding(text, oldText));
  }
}

/** The index of the line on which each match starts. */
function linesHolding(text: string, wanted: string): number[] {
  const lines: number[] = [];
  let [line, counted] = [0, 0];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    for (; counted < at; counted++) if (text[counted] === "\n") line++;
    lines.push(line);
  }
  return lines;
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
