import { parseNotebook } from "../workspace/notebook.js";
import { type Draft, storedText } from "./draft.js";
import { cellsOf } from "./notebook.js";
import { Refusal } from "./proposal.js";
import { linesOf, type Splice, spliced, splicedAll, wordsOf } from "./source.js";
import { checkWhole } from "./whole-file.js";

/** Code with no marker is a new version of a cell if this share of their words are in both. */
const LEAST_LIKENESS = 0.4;

/** Puts code into the cells that its markers name, or with none, into the one cell that it resembles. */
export function placeInCells(draft: Draft, lines: readonly string[]): void {
  const cells = parseNotebook(storedText(draft))?.cells ?? [];
  const marked = cellsOf(lines).filter(({ number }) => number !== undefined);
  const replacing = (cell: { startLine: number; endLine: number }, now: readonly string[]): Splice => {
    checkWhole(`the cell at line ${cell.startLine} of ${draft.path}`, linesOf(draft.source.lines, cell), now);
    return { start: cell.startLine - 1, count: cell.endLine - cell.startLine + 1, lines: now };
  };
  if (marked.length > 0) {
    if (new Set(marked.map(({ number }) => number)).size < cellsOf(lines).length) throw whichCell(draft);
    const splices = marked.map(({ number = 0, kind, lines: now }): Splice => {
      const cell = cells[number - 1];
      if (cell) return replacing(cell, now);
      const marker = `# %% cell ${number}${kind === "python" ? "" : ` [${kind}]`}`;
      return { start: draft.source.lines.length, count: 0, lines: ["", marker, ...now] };
    });
    draft.source = splicedAll(draft.source, splices);
    return;
  }

  const words = wordsOf(lines);
  const [best, next] = cells
    .filter(({ kind }) => kind !== "markdown" && kind !== "raw")
    .map((cell) => {
      const own = [...wordsOf(linesOf(draft.source.lines, cell))];
      return { cell, likeness: own.filter((word) => words.has(word)).length / Math.max(1, own.length, words.size / 2) };
    })
    .sort((one, other) => other.likeness - one.likeness);
  if (!best || best.likeness < LEAST_LIKENESS || (next && next.likeness > best.likeness - 0.2)) throw whichCell(draft);
  draft.source = spliced(draft.source, replacing(best.cell, lines));
}

function whichCell({ path }: Draft): Refusal {
  return new Refusal("ambiguous", `Say which cell of ${path} this is: start its code with the line \`# %% cell N\`.`);
}
