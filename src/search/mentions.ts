import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";

/** A name that more symbols than this share points at none of them. */
const MOST_NAMESAKES = 30;
const MOST_MENTIONS = 200;

const NAME = /(?<![\w$])[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*/g;
const PATH = /(?<![\w@.\\/-])([\w@.\\/-]+\.[A-Za-z]\w{0,5})\b(?:(?:", line |:|#L)(\d+))?(?:[,:]? in (\w+)(?=\(|$))?/gm;
const FRAME_START = /^\s*(File |at )/;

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

export interface Place {
  path: string;
  line?: number;
  /** The function that a stack frame names. */
  name?: string;
  inTrace: boolean;
}

/** Which of the paths a text names, each by its longest matching end. */
export function mentionedFiles(paths: readonly string[], text: string): Mention<Place>[] {
  const written = [...text.matchAll(PATH)].slice(-MOST_MENTIONS);
  const byName = new Map(written.map(([, path = ""]) => [path.replace(/^.*[\\/]/, ""), [] as string[]]));
  for (const path of paths) byName.get(path.slice(path.lastIndexOf("/") + 1))?.push(path);

  return written.flatMap(({ 1: path = "", 2: line, 3: name, index }) => {
    const parts = path.split(/[\\/]/);
    let matches = byName.get(parts.at(-1) ?? "") ?? [];
    for (let count = 2; count <= parts.length; count++) {
      const closer = matches.filter((match) => `/${match}`.endsWith(`/${parts.slice(-count).join("/")}`));
      if (closer.length === 0) break;
      matches = closer;
    }
    const inTrace = name !== undefined || FRAME_START.test(text.slice(text.lastIndexOf("\n", index) + 1, index));
    return shared(matches.map((match) => ({ path: match, line: line ? Number(line) : undefined, name, inTrace })));
  });
}

function shared<Thing>(things: Thing[]): Mention<Thing>[] {
  return things.length > MOST_NAMESAKES ? [] : things.map((thing) => ({ thing, share: 1 / Math.sqrt(things.length) }));
}
