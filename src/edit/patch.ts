import { constants } from "node:fs";
import type { FileChange } from "../memory/journal.js";
import { decode, UTF8 } from "../workspace/encoding.js";
import { type Change, changesBetween } from "./align.js";

const CONTEXT = 3;

/**
 * A unified diff that `git apply` accepts. A patch is UTF-8 text, so the lines of a file in another encoding are
 * shown decoded, and git will not match them.
 */
export function formatPatch(changes: readonly FileChange[]): string {
  return changes.map(formatFile).join("");
}

function formatFile({ path, before, after, mode = 0 }: FileChange): string {
  const lines = [`diff --git ${quote(`a/${path}`)} ${quote(`b/${path}`)}`];
  const gitMode = mode & constants.S_IXUSR ? "100755" : "100644";
  if (!before) lines.push(`new file mode ${gitMode}`);
  if (!after) lines.push(`deleted file mode ${gitMode}`);
  const from = before ? quote(`a/${path}`) : "/dev/null";
  const to = after ? quote(`b/${path}`) : "/dev/null";
  const [oldText, newText] = [textOf(before), textOf(after)];
  if (oldText === undefined || newText === undefined) {
    return `${[...lines, `Binary files ${from} and ${to} differ`].join("\n")}\n`;
  }

  const body = hunksOf(oldText, newText);
  if (body === "" && before && after) return "";
  const named = (name: string) => (name.includes(" ") ? `${name}\t` : name);
  if (body !== "") lines.push(`--- ${named(from)}`, `+++ ${named(to)}`);
  return `${lines.join("\n")}\n${body}`;
}

function hunksOf(oldText: string, newText: string): string {
  const [old = [], now = []] = [oldText, newText].map((text): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const marked = (mark: string, lines: string[]) =>
    lines.map((line) => mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");
  const range = (start: number, end: number) => `${end === start ? start : start + 1},${end - start}`;

  const hunks: { first: Change; last: Change; body: string }[] = [];
  for (const change of changesBetween(old, now)) {
    const text =
      marked("-", old.slice(change.oldStart, change.oldEnd)) + marked("+", now.slice(change.start, change.end));
    const hunk = hunks.at(-1);
    if (hunk && change.oldStart - hunk.last.oldEnd <= 2 * CONTEXT) {
      hunk.body += marked(" ", old.slice(hunk.last.oldEnd, change.oldStart)) + text;
      hunk.last = change;
    } else hunks.push({ first: change, last: change, body: text });
  }
  const texts = hunks.map(({ first, last, body }) => {
    const above = old.slice(Math.max(0, first.oldStart - CONTEXT), first.oldStart);
    const below = old.slice(last.oldEnd, last.oldEnd + CONTEXT);
    const from = range(first.oldStart - above.length, last.oldEnd + below.length);
    const to = range(first.start - above.length, last.end + below.length);
    return `@@ -${from} +${to} @@\n${marked(" ", above)}${body}${marked(" ", below)}`;
  });
  return texts.join("");
}

function textOf(bytes: Buffer | undefined): string | undefined {
  if (!bytes) return "";
  const decoded = decode(bytes);
  return decoded?.encoding.name === UTF8.name ? bytes.toString() : decoded?.text;
}

/** Git reads a name with a quote, a backslash or a control character only as a C string. */
function quote(name: string): string {
  const escaped = name.replace(/["\\]|[^ -~\u0080-\uffff]/g, (character) =>
    character === '"' || character === "\\"
      ? `\\${character}`
      : `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}
