import { structuredPatch } from "diff";
import { symbolLabel } from "../graph/symbol.js";
import type { FileChange } from "../memory/journal.js";
import { estimateTokens } from "../model/estimate.js";
import { decode } from "../workspace/encoding.js";
import type { View } from "./file-view.js";
import { joinSights, merged, type Range, type Source, showRanges, sightOf, sourceOf, symbolAt } from "./source.js";

/** One file of a change. A side is missing if there is no such file, or it is not text. */
export interface ChangedFile {
  path: string;
  before?: Source;
  after?: Source;
  /** The lines of `after` that are new, or that stand where lines were removed. */
  ranges: Range[];
}

const CONTEXT_LINES = 1;
/** Past this, a diff takes long and says little: the file counts as new. */
const MOST_EDITED_LINES = 2000;
const ECHO_TOKENS = 260;
/** Of a long run of lines that the model has just written, these many at each end show where it landed. */
const END_LINES = 3;

export async function changedFile({ path, ...bytes }: FileChange): Promise<ChangedFile> {
  const [before, after] = await Promise.all(
    [bytes.before, bytes.after].map((side) => {
      const text = side && decode(side)?.text;
      return text === undefined ? undefined : sourceOf(path, text);
    }),
  );
  if (!after) return { path, before, ranges: [] };
  const [old, now] = [before, after].map((side) => `${side?.lines.join("\n") ?? ""}\n`) as [string, string];
  const patch = before && structuredPatch("", "", old, now, "", "", { context: 0, maxEditLength: MOST_EDITED_LINES });
  const within = (line: number) => Math.max(1, Math.min(after.lines.length, line));
  const ranges = patch?.hunks.map(
    ({ newStart, newLines }): Range => [within(newStart), within(newStart + Math.max(0, newLines - 1))],
  );
  return { path, before, after, ranges: ranges ?? [[1, after.lines.length]] };
}

/** The symbols that a change touched, or its file where it touched none or made the file. */
export function changedLabels({ path, before, after, ranges }: ChangedFile): string[] {
  if (!before || !after) return [path];
  const symbols = ranges.flatMap(([from, to]) => [
    symbolAt(after, from),
    ...after.symbols.filter(({ kind, startLine }) => kind !== "module" && from < startLine && startLine <= to),
  ]);
  const labels = symbols.flatMap((symbol) => (symbol && symbol.kind !== "section" ? symbolLabel(symbol) : []));
  return labels.length > 0 ? [...new Set(labels)] : [path];
}

/** The changed lines as they now are. A file that was made or removed is only named. */
export function viewChange(files: readonly ChangedFile[]): View {
  const texts = files.map(({ path, before, after, ranges }) => {
    if (!after) return `Removed ${path}.`;
    if (!before) return `Created ${path} (${after.lines.length} lines).`;
    const around = merged(
      ranges.map(([from, to]) => [Math.max(1, from - CONTEXT_LINES), Math.min(after.lines.length, to + CONTEXT_LINES)]),
    );
    const whole = showRanges(after, around);
    if (estimateTokens(whole) <= ECHO_TOKENS / files.length) return `Edited. It now reads:\n${whole}`;
    const ends = around.flatMap(([from, to]): Range[] => [
      [from, Math.min(to, from + END_LINES - 1)],
      [Math.max(from, to - END_LINES + 1), to],
    ]);
    const brief = showRanges(after, ends);
    const lines = around
      .map((range) => range.join("-"))
      .slice(0, 20)
      .join(", ");
    return `Edited ${path}, lines ${lines}.${estimateTokens(brief) <= ECHO_TOKENS / files.length ? ` They start and end:\n${brief}` : ""}`;
  });
  const sights = files.flatMap(({ before, after, ranges }) =>
    after ? sightOf(after, ranges, before ? "edit" : "read") : [],
  );
  return { text: texts.join("\n"), ...joinSights(sights) };
}
