import type { CodeSymbol, EdgeKind } from "../graph/symbol.js";

export interface Arrow {
  from: number;
  to: number;
  label?: string;
  dotted?: boolean;
}

/** A plain call needs no label, and a guess is dotted. */
export function arrow(from: number, to: number, { edge, guessed }: { edge: EdgeKind; guessed: boolean }): Arrow {
  return { from, to, label: edge === "calls" ? undefined : edge, dotted: guessed };
}

/** A flowchart with a box for each file. Arrows name symbols by id. */
export function flowchart(symbols: CodeSymbol[], arrows: Arrow[]): string {
  const unique = [...new Map(symbols.map((symbol) => [symbol.id, symbol])).values()];
  const nodes = new Map(unique.map(({ id }, at) => [id, `n${at}`]));
  const files = [...new Set(unique.map(({ path }) => path))].flatMap((path, at) => [
    `  subgraph f${at}[${quoted(path)}]`,
    ...unique
      .filter((symbol) => symbol.path === path)
      .map(({ id, kind, name }) => `    ${nodes.get(id)}[${quoted(kind === "module" ? "(top level)" : name)}]`),
    "  end",
  ]);
  const links = arrows.map(
    ({ from, to, label, dotted }) =>
      `  ${nodes.get(from)} ${dotted ? "-.->" : "-->"}${label ? `|${label}|` : ""} ${nodes.get(to)}`,
  );
  return ["flowchart LR", ...files, ...links].join("\n");
}

/** Mermaid reads HTML, Markdown and directives even inside quotes, so all that could start one becomes an entity. */
function quoted(text: string): string {
  const markup = /[^\p{L}\p{N} _./(),-]|(?<![\p{L}\p{N}])_+|_+(?![\p{L}\p{N}])/gu;
  return `"${text.replace(markup, (found) => [...found].map((each) => `#${each.codePointAt(0)};`).join(""))}"`;
}
