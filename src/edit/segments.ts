import { indentOf, widthOf } from "./indent.js";
import { Refusal } from "./proposal.js";
import { REPLACE_END, SEARCH_START } from "./replace-blocks.js";
import { isBlank } from "./source.js";

/** A stretch of a reply: a fence with the words after its opening marks, or, with no `info`, the text between fences. */
export interface Segment {
  info?: string;
  lines: string[];
}

const FENCE = /^[ \t]*(`{3,}|~{3,})[ \t]*([^`]*)$/;
const FENCE_AFTER_TEXT = /^([^`]*(?:`[^`]+`[^`]*)*[.:])[ \t]*(```[\w+#-]*)[ \t]*$/;
const VERB = /^(edit|create) \S+$/;
const REASONING_START = /^\s*(<(think|thinking|reasoning|thought)>|\[THINK\])/i;
const REASONING_END = /<\/(think|thinking|reasoning|thought)>|\[\/THINK\]/i;

export function cutOffRefusal(): Refusal {
  return new Refusal("cut-off", "The reply was cut off, so nothing was applied. Make a smaller edit.");
}

/** Splits a reply at its fences, and drops its reasoning. */
export function readSegments(reply: string): Segment[] {
  const lines = reply.replace(/^\uFEFF/, "").split(/\r?\n/);
  let text: string[] = [];
  let segments: Segment[] = [{ lines: text }];
  for (let at = 0; at < lines.length; at++) {
    at = skipReasoning(lines, at);
    const line = lines[at] ?? "";
    const [, before, opening = line] = FENCE_AFTER_TEXT.exec(line) ?? [];
    if (FENCE.test(opening)) {
      if (before) text.push(before);
      const { fence, end } = readFence(lines, at, opening);
      text = [];
      segments.push(fence, { lines: text });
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
  if (!REASONING_START.test(lines[at] ?? "")) return at;
  const end = lines.findIndex((line, index) => index >= at && REASONING_END.test(line));
  if (end < 0) throw cutOffRefusal();
  lines[end] = afterReasoning(lines[end] ?? "");
  return skipReasoning(lines, end);
}

function afterReasoning(line: string): string {
  const tag = REASONING_END.exec(line);
  return tag ? line.slice(tag.index + tag[0].length).trimStart() : line;
}

/** Inside a SEARCH/REPLACE block or a hunk, a fence or a tag is the file's own text. */
function endOfVerbatim(lines: readonly string[], at: number): number {
  const line = lines[at] ?? "";
  const after = (test: (line: string) => boolean) => lines.findIndex((next, index) => index > at && test(next));
  if (SEARCH_START.test(line))
    return Math.max(
      at,
      after((next) => REPLACE_END.test(next)),
    );
  if (!line.startsWith("@@ ")) return at;
  const end = after((next) => !/^[ +\\-]/.test(next));
  return (end < 0 ? lines.length : end) - 1;
}

function readFence(lines: string[], at: number, opening: string): { fence: Segment; end: number } {
  const [, marks = "", outerInfo = ""] = FENCE.exec(opening) ?? [];
  const inner = FENCE.exec(lines[at + 1] ?? "");
  const doubled = !!inner?.[2] && inner[1] === marks && !isMarkdown(outerInfo);
  const info = (doubled ? `${inner[2]} ${outerInfo}` : outerInfo).trim();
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
    const next = lines.findIndex((line, index) => index > at && (fenceAt(index) !== undefined || VERB.test(line)));
    nested = isMarkdown(info) && fenceAt(next) === "";
    if (!nested) return at;
  }
  return undefined;
}

function isMarkdown(info: string): boolean {
  return /^(md|markdown)\b/i.test(info);
}

function withoutMargin(line: string, margin: string): string {
  return line.startsWith(margin) ? line.slice(margin.length) : line;
}
