import { constants } from "node:fs";
import { structuredPatch } from "diff";
import type { FileChange } from "../memory/journal.js";
import { decode, UTF8 } from "../workspace/encoding.js";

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

  const { hunks } = structuredPatch(from, to, oldText, newText, "", "", { context: 3 });
  if (hunks.length === 0 && before && after) return "";
  const named = (name: string) => (name.includes(" ") ? `${name}\t` : name);
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const body = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  if (hunks.length > 0) lines.push(`--- ${named(from)}`, `+++ ${named(to)}`);
  return `${[...lines, ...body].join("\n")}\n`;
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
