import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";

/** A name that more symbols than this share points at none of them. */
const MOST_NAMESAKES = 30;
const MOST_MENTIONS = 200;

const NAME = /(?<![\w$])[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*/g;
const PATH = /(?<![\w@.\\/-])([\w@.\\/-]+\.[A-Za-z]\w{0,5})\b(?:(?:", line |:|#L)(\d+))?/g;

/** Something that a text names. `share` is below 1 when the name fits several things. */
export interface Mention<Thing> {
  thing: Thing;
  share: number;
}

/** The symbols that a text names in a way that looks like code: dotted, compound, quoted or called. */
export function mentionedSymbols(graph: Graph, text: string): Mention<CodeSymbol>[] {
  const names = new Set<string>();
  for (const { 0: name, index } of text.matchAll(NAME)) {
    const marked = text[index - 1] === "`" || /[(`]/.test(text[index + name.length] ?? "");
    if (marked || /[._:#]|[a-z][A-Z]/.test(name)) names.add(name);
  }
  return [...names].slice(0, MOST_MENTIONS).flatMap((name) => {
    const parts = name.split(/\.|::|#/);
    const namesakes = graph.symbolsNamed(parts.at(-1) ?? "").filter(({ kind }) => kind !== "section");
    const qualified = namesakes.filter((symbol) => `.${symbol.name}`.endsWith(`.${parts.slice(-2).join(".")}`));
    return shared(qualified.length > 0 ? qualified : namesakes);
  });
}

/** The files that a text names, by the longest matching end of each path, with the line if one is given. */
export function mentionedFiles(graph: Graph, text: string): Mention<{ path: string; line?: number }>[] {
  const written = [...text.matchAll(PATH)].slice(-MOST_MENTIONS);
  if (written.length === 0) return [];
  const paths = graph.files().map(({ path }) => `/${path}`);
  return written.flatMap(([, name = "", line]) => {
    const parts = name.split(/[\\/]/);
    let matches = paths.filter((path) => path.endsWith(`/${parts.at(-1)}`));
    for (let count = 2; count <= parts.length; count++) {
      const closer = matches.filter((path) => path.endsWith(`/${parts.slice(-count).join("/")}`));
      if (closer.length === 0) break;
      matches = closer;
    }
    return shared(matches.map((path) => ({ path: path.slice(1), line: line ? Number(line) : undefined })));
  });
}

function shared<Thing>(things: Thing[]): Mention<Thing>[] {
  return things.length > MOST_NAMESAKES ? [] : things.map((thing) => ({ thing, share: 1 / Math.sqrt(things.length) }));
}
