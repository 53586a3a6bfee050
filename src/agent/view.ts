import { firstLines } from "../context/clip.js";
import { excerpt, textOf } from "../context/excerpt.js";
import { isCallable } from "../graph/calls.js";
import { outlineOf } from "../graph/outline.js";
import { symbolLabel } from "../graph/symbol.js";
import { estimateTokens } from "../model/estimate.js";
import { readLines } from "../workspace/files.js";
import { fingerprint } from "../workspace/fingerprint.js";
import type { Tree } from "../workspace/tree.js";
import type { Seen } from "./model-led/steps.js";
import type { Place } from "./places.js";
import type { Run } from "./run-context.js";
import { fenced } from "./wording.js";

/** Code as the model is shown it. */
export interface View {
  /** What to open to see it again. */
  name: string;
  heading: string;
  text: string;
  seen: Seen;
}

/** For the heading, the fence and the note on what was left out. */
const FRAME_TOKENS = 25;

/** The hash of a file, or of some of its lines, to tell later whether the model's copy is current. */
export function hashOf(tree: Tree, path: string, [from, to]: [number, number] = [1, Infinity]): string {
  return fingerprint(
    readLines(tree, path)
      .slice(from - 1, to)
      .join("\n"),
  );
}

/** All of a place if it fits. Otherwise the outline of a file or class, or the first lines of anything else. */
export function viewOf({ rules }: Run, { graph, prefix, symbol, lines: range }: Place, budget: number): View {
  const { path } = symbol;
  const label = prefix + symbolLabel(symbol);
  const room = Math.max(FRAME_TOKENS, budget - FRAME_TOKENS - 2 * estimateTokens(label));
  const [from, to] = range ?? [symbol.startLine, symbol.endLine];
  const file = readLines(graph.tree, path);
  const lines = file.slice(from - 1, to);
  const view = (name: string, heading: string, body: string, shown?: [number, number]): View => {
    const ranged = shown && { [name]: hashOf(graph.tree, path, shown) };
    return {
      name,
      heading,
      text: `${heading}\n${body}`,
      seen: prefix ? {} : { [path]: hashOf(graph.tree, path), ...ranged },
    };
  };

  if (!range) {
    const heading = `${label} (lines ${from}-${to}):`;
    // An edit keeps the rest of a docstring that it was not shown, so a model that rewrites code is spared it.
    const short = isCallable(symbol) ? [textOf(excerpt(file, symbol))] : [];
    const forms = rules.route.changes && !prefix ? [...short, lines.join("\n")] : [lines.join("\n"), ...short];
    const code = forms.find((form) => firstLines([form], room)[0] === form);
    if (code !== undefined) return view(label, heading, fenced(code, path));

    const parts = isCallable(symbol) && !outlineOf(graph, symbol).some(isCallable) ? [] : outlineOf(graph, symbol);
    if (parts.length > 1) {
      const outlines = [parts, parts.filter(({ depth }) => depth === 0)].map((some) =>
        some.map(({ name, startLine, endLine }) => `${name} ${startLine}-${endLine}`),
      );
      const outline = outlines.find((all) => firstLines(all, room).length === all.length) ?? outlines[1] ?? [];
      const shown = firstLines(outline, room);
      const more = shown.length < outline.length ? [`and ${outline.length - shown.length} more`] : [];
      return view(
        label,
        heading,
        [`Too long to show. Open one of its parts, as ${prefix}${path}::NAME, or some lines:`, ...shown, ...more].join(
          "\n",
        ),
      );
    }
  }

  const shown = firstLines(lines, room);
  const last = from + shown.length - 1;
  const name = `${prefix}${path}:${from}-${last}`;
  const rest = last < to ? `\nFor the rest: open ${prefix}${path}:${last + 1}-${to}` : "";
  // A line that was clipped must not be written back.
  const isExact = shown[0] === lines[0];
  return view(
    name,
    range ? `${name}:` : `${name}, the start of ${symbol.name}:`,
    fenced(shown.join("\n"), path) + rest,
    isExact ? [from, last] : undefined,
  );
}
