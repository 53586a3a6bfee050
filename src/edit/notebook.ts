import { randomUUID } from "node:crypto";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { CELL_MARKER, cellSource, parseNotebook } from "../workspace/notebook.js";
import { Refusal } from "./proposal.js";
import { isBlank, linesOf, toSource, trimBlankLines } from "./source.js";

// A notebook is edited as its script. This puts the script back, and touches only the cells that differ.

const EMPTY = `${JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;

export interface ScriptCell {
  /** As its marker has it, from 1. */
  number: number | undefined;
  kind: string;
  lines: string[];
}

/** Lines above the first marker are a cell with no number. */
export function cellsOf(script: readonly string[]): ScriptCell[] {
  const cells: ScriptCell[] = [{ number: undefined, kind: "python", lines: [] }];
  for (const line of script) {
    const [, number, kind = "python"] = CELL_MARKER.exec(line) ?? [];
    const lines = cells.at(-1)?.lines ?? [];
    if (number === undefined) lines.push(line);
    else {
      if (lines.at(-1) === "") lines.pop();
      cells.push({ number: Number(number), kind, lines: [] });
    }
  }
  return cells.filter(({ number, lines }) => number !== undefined || !lines.every(isBlank));
}

/** The notebook `stored`, with `script` as its cells. A script that is JSON, or that stands for no notebook, is the file. */
export function withScript(path: string, stored: string, script: string): string {
  const json = stored.trim() === "" ? EMPTY : stored;
  const notebook = parseNotebook(json);
  if (!notebook || script === stored || /^\s*\{\s*"/.test(script)) return script;
  if (script === notebook.script) return json;
  const oldLines = toSource(notebook.script).lines;
  if (oldLines.filter((line) => CELL_MARKER.test(line)).length !== notebook.cells.length) {
    throw new Refusal("ambiguous", `A cell of ${path} holds a line like a cell's marker. Quote its JSON to edit it.`);
  }
  const root = parseTree(json) as Node;
  const list = findNodeAtLocation(root, ["cells"]) as Node;
  const nodes = list.children ?? [];
  const old = notebook.cells.map((cell, at) => {
    return { kind: cell.kind, source: cellSource(cell.kind, linesOf(oldLines, cell)), node: nodes[at] as Node };
  });

  const cells = cellsOf(toSource(script).lines).map(({ number, kind, lines }) => {
    return { kind, source: cellSource(kind, number ? lines : trimBlankLines(lines)), numbered: old[(number ?? 0) - 1] };
  });
  // A cell that is the same keeps its outputs even if the markers were renumbered.
  const free = new Set(old);
  const take = (cell: (typeof old)[number] | undefined) => (cell && free.delete(cell) ? cell : undefined);
  const same = cells
    .map(({ kind, source, numbered }) =>
      numbered?.kind === kind && numbered.source === source ? take(numbered) : undefined,
    )
    .map(
      (found, at) =>
        found ?? take([...free].find(({ kind, source }) => kind === cells[at]?.kind && source === cells[at]?.source)),
    );

  const layout = layoutOf(json, list);
  const hasIds = Number(findNodeAtLocation(root, ["nbformat_minor"])?.value) >= 5;
  const texts = cells.map(({ kind, source, numbered }, at) => {
    const kept = same[at];
    if (kept) return textOf(json, kept.node);
    const changed = numbered?.kind === kind ? take(numbered) : undefined;
    return (
      (changed && withSource(json, changed.node, source, layout)) ?? layout.print(newCell(kind, source, hasIds), 2)
    );
  });
  return json.slice(0, list.offset) + layout.list(texts, 1) + json.slice(list.offset + list.length);
}

type Layout = ReturnType<typeof layoutOf>;

/** Writes JSON as the file does. `depth` is that of the line on which the value starts. */
function layoutOf(json: string, cells: Node) {
  const [, end = "", step = ""] = /(\r?\n)([ \t]*)"cells"\s*:\s*$/.exec(json.slice(0, cells.offset)) ?? [];
  const lineAt = (depth: number) => end + step.repeat(depth);
  return {
    list: (items: readonly string[], depth: number) =>
      items.length === 0 ? "[]" : `[${items.map((item) => lineAt(depth + 1) + item).join(",")}${lineAt(depth)}]`,
    print: (value: unknown, depth: number) => JSON.stringify(value, null, step).replaceAll("\n", lineAt(depth)),
  };
}

function withSource(json: string, cell: Node, source: string, layout: Layout): string | undefined {
  const node = findNodeAtLocation(cell, ["source"]);
  if (!node) return undefined;
  // Writers differ in what they escape, so a line that stays is copied.
  const spelt = new Map(node.children?.map((line) => [line.value, textOf(json, line)]));
  const lines = linesWithEnds(source).map((line) => spelt.get(line) ?? JSON.stringify(line));
  const value = node.type === "string" ? JSON.stringify(source) : layout.list(lines, 3);
  return (
    json.slice(cell.offset, node.offset) + value + json.slice(node.offset + node.length, cell.offset + cell.length)
  );
}

function newCell(kind: string, source: string, hasIds: boolean): object {
  const isCode = kind !== "markdown" && kind !== "raw";
  return {
    cell_type: isCode ? "code" : kind,
    ...(isCode && { execution_count: null }),
    ...(hasIds && { id: randomUUID().slice(0, 8) }),
    metadata: {},
    ...(isCode && { outputs: [] }),
    source: linesWithEnds(source),
  };
}

const linesWithEnds = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const textOf = (json: string, { offset, length }: Node) => json.slice(offset, offset + length);
