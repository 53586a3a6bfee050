import { indentOf, widthOf } from "./indent.js";
import { checkPartCount, checkSize } from "./limits.js";
import { Refusal } from "./proposal.js";
import { REPLACE_END, SEARCH_START } from "./replace-blocks.js";
import { isBlank } from "./source.js";

/** A stretch of a reply: a fence with the words after its opening marks, or, with no `info`, the text between fences. */
export interface Segment {
  info?: string;
  lines: string[];
}

const FENCE = /^[ \t]*(`{3,}|~{3,}(?!~))([^`]*)$/;
const FENCE_AFTER_TEXT = /^([^`]*(?:`[^`]+`[^`]*)*[.:>])[ \t]*(```[\w+#-]*)[ \t]*$/;
const TAG_AFTER_FENCE = /^([ \t]*`{3,}) ?<\/\w+>[ \t]*$/;
const VERB = /^(edit|create) \S+$/;
const DOCUMENT = /(?<![\w./-])[\w./-]+\.(md[xc]?|markdown|rst|txt)\b|\bREADME\b(?!\.)/i;
const REASONING_START = /^\s*(<(think|thinking|reasoning|thought)>|\[THINK\])/i;
const REASONING_END = /<\/(think|thinking|reasoning|thought)>|\[\/THINK\]/i;

export function cutOffRefusal(): Refusal {
  return new Refusal("cut-off", "The reply was cut off, so nothing was applied. Make a smaller edit.");
}

/** Splits a reply at its fences, and drops its reasoning. */
export function readSegments(reply: string): Segment[] {
  const lines = reply
    .replace(/^\uFEFF/, "")
    .split(/\r?\n/)
    .map((line) => line.replace(TAG_AFTER_FENCE, "$1"));
  checkSize(lines);
  let text: string[] = [];
  let segments: Segment[] = [{ lines: text }];
  for (let at = 0; at < lines.length; at++) {
    at = skipReasoning(lines, at);
    const line = lines[at] ?? "";
    const [, before, opening = line] = FENCE_AFTER_TEXT.exec(line) ?? [];
    if (FENCE.test(opening)) {
      if (before) text.push(before);
      const { fence, end } = readFence(lines, at, opening);
      checkEnded(`${text.findLast((above) => !isBlank(above))} ${fence.info}`, fence, lines, end);
      text = [];
      segments.push(fence, { lines: text });
      checkPartCount((segments.length - 1) / 2);
      at = end;
    } else if (REASONING_END.exec(line)?.index === 0 || /<\/think>\s*$/.test(line)) {
      // Some chat templates open the tag themselves, so all that came before was reasoning.
      text = [];
      segments = [{ lines: text }];
      lines[at--] = afterReasoning(line);
    } else {
      const end = endOfVerbatim(lines, at);
      for (const kept of lines.slice(at, end + 1)) text.push(kept);
      at = end;
    }
  }
  return segments;
}

/** If reasoning starts at `at`, cuts it off the line where it ends, and returns that line's index. */
function skipReasoning(lines: string[], at: number): number {
  let end = at;
  while (REASONING_START.test(lines[end] ?? "")) {
    end = indexFrom(lines, end, (line) => REASONING_END.test(line));
    if (end === lines.length) throw cutOffRefusal();
    lines[end] = afterReasoning(lines[end] ?? "");
  }
  return end;
}

/** The first line from `start` on that passes, or else the number of lines. */
function indexFrom(lines: readonly string[], start: number, test: (line: string, index: number) => boolean): number {
  let at = start;
  while (at < lines.length && !test(lines[at] ?? "", at)) at++;
  return at;
}

function afterReasoning(line: string): string {
  const tag = REASONING_END.exec(line);
  return tag ? line.slice(tag.index + tag[0].length).trimStart() : line;
}

/** Inside a SEARCH/REPLACE block or a hunk, a fence or a tag is the file's own text. */
function endOfVerbatim(lines: readonly string[], at: number): number {
  const line = lines[at] ?? "";
  if (SEARCH_START.test(line)) {
    const end = indexFrom(lines, at + 1, (next) => REPLACE_END.test(next) || SEARCH_START.test(next));
    return REPLACE_END.test(lines[end] ?? "") ? end : at;
  }
  return line.startsWith("@@ ") ? indexFrom(lines, at + 1, (next) => !/^[ +\\-]/.test(next)) - 1 : at;
}

function readFence(lines: string[], at: number, opening: string): { fence: Segment; end: number } {
  const [, marks = "", outerInfo = ""] = FENCE.exec(opening) ?? [];
  const [, innerMarks, innerInfo = ""] = FENCE.exec(lines[at + 1] ?? "") ?? [];
  const doubled = innerMarks === marks && !isMarkdown(outerInfo) && (!isBlank(innerInfo) || closesTwice(lines, at + 2));
  const info = (doubled ? `${innerInfo.trim()} ${outerInfo.trim()}` : outerInfo).trim();
  const start = skipReasoning(lines, at + (doubled ? 2 : 1));
  const margin = indentOf(opening);
  const content = (end: number) => lines.slice(start, end).map((line) => withoutMargin(line, margin));

  const close = findClose(lines, start, marks, widthOf(margin), info);
  if (close !== undefined) {
    const closedTwice = doubled && lines[close + 1]?.trim() === marks;
    return { fence: { info, lines: content(close) }, end: closedTwice ? close + 1 : close };
  }
  const last = lines.findLastIndex((line) => !isBlank(line));
  if (last <= at && info === "") return { fence: { lines: [] }, end: lines.length };
  const lastLine = lines[last]?.trimEnd() ?? "";
  if (last < start || !lastLine.endsWith(marks)) throw cutOffRefusal();
  lines[last] = lastLine.slice(0, -marks.length);
  return { fence: { info, lines: content(last + 1) }, end: last };
}

/** A bare fence soon after a document's may be another of the reply's, or show that the document had not ended. */
function checkEnded(
  heading: string,
  { info = "", lines: content }: Segment,
  lines: readonly string[],
  end: number,
): void {
  const name = DOCUMENT.exec(heading)?.[0];
  const isEdit = content.some((line) => SEARCH_START.test(line) || line.startsWith("@@"));
  if (name === undefined || isEdit || isMarkdown(info)) return;
  const next = indexFrom(lines, end + 1, (line) => FENCE.test(line) || VERB.test(line));
  if (lines[next]?.trim() !== lines[end]?.trim()) return;
  const advice = "Put its text in a fence that is longer than any inside it, such as ````.";
  throw new Refusal("ambiguous", `It is not clear where ${name} ends. ${advice}`);
}

/** Two bare fences in a row are an empty one, unless the code after them ends in the same way. */
function closesTwice(lines: readonly string[], start: number): boolean {
  const close = indexFrom(lines, start, (line) => FENCE.test(line));
  const isBare = (line = "") => /^(`{3,}|~{3,})$/.test(line.trim());
  const isEmptyFile = lines.slice(start, close).some((line) => VERB.test(line));
  return close > start && !isEmptyFile && isBare(lines[close]) && isBare(lines[close + 1]);
}

/** Code can hold fences of its own: indented in a docstring, shorter, or in pairs as in Markdown. */
function findClose(lines: readonly string[], start: number, marks: string, width: number, info: string) {
  const fenceAt = (index: number) => {
    const [, found = "", words = ""] = FENCE.exec(lines[index] ?? "") ?? [];
    return found.startsWith(marks) && widthOf(lines[index]) <= width + 1 ? words.trim() : undefined;
  };
  let nested = false;
  for (let at = start; at < lines.length; at = endOfVerbatim(lines, at) + 1) {
    const words = fenceAt(at);
    if (words === undefined) continue;
    if (nested || words !== "") {
      nested = words !== "";
      continue;
    }
    const next = indexFrom(lines, at + 1, (line, index) => fenceAt(index) !== undefined || VERB.test(line));
    nested = isMarkdown(info) && fenceAt(next) === "";
    if (!nested) return at;
  }
  return undefined;
}

function isMarkdown(info: string): boolean {
  return /^\s*(md|markdown)\b/i.test(info);
}

function withoutMargin(line: string, margin: string): string {
  return line.startsWith(margin) ? line.slice(margin.length) : line;
}
