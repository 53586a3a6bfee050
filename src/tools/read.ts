import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { viewLines, viewSymbol } from "../context/file-view.js";
import { pageOf } from "../context/output/pages.js";
import { taskOf } from "../context/situation.js";
import { openSource, type Source, sourceOf } from "../context/source.js";
import { scratchFile } from "../edit/scratch.js";
import { KeyholeError } from "../errors.js";
import { findArea, findPlace, isInstalled } from "../graph/places.js";
import type { ParsedSymbol } from "../graph/symbol.js";
import { readOutput } from "../memory/outputs.js";
import { isWithin } from "../workspace/grep.js";
import { listFiles } from "../workspace/listing.js";
import { allowPath } from "../workspace/policy.js";
import { defineTool, TAKES, type ToolContext } from "./tool.js";

const WITH_LINES = /^(.+?)(?::(\d+)(?:-(\d+))?)?$/s;
/** What is shown from a line on, when no end is given. */
const AROUND_A_LINE = { before: 10, after: 40 };

export const read = defineTool({
  name: "read",
  description: "Read a file, a folder or path::Symbol",
  schema: z.object({
    path: z.string().min(1),
    offset: z.coerce.number().optional(),
    limit: z.coerce.number().optional(),
  }),
  effect: "looks",
  verbs: { open: { usage: "open SYMBOL - or PATH, or PATH:FROM-TO", takes: TAKES.place, read: (path) => ({ path }) } },
  action: ({ path, offset, limit }) => [
    "open",
    offset || limit ? `${path}:${offset || 1}-${limit ? (offset || 1) + limit - 1 : ""}` : path,
  ],

  async run({ path: written, offset, limit }, context) {
    const [, name = written, first, last] = WITH_LINES.exec(written) ?? [];
    const from = Math.max(1, first && !last ? Number(first) - AROUND_A_LINE.before : Number(first ?? offset ?? 1));
    const to = first ? Number(last ?? Number(first) + AROUND_A_LINE.after) : limit ? from + limit - 1 : Infinity;
    if (/^@\w+$/.test(name))
      return { text: pageOf(stored(context, name.slice(1)), name.slice(1), context.reader.budget, from, to) };

    const found = await find(context, name);
    if (typeof found === "string") return { text: found };
    const { source, symbol, isOwn } = found;
    if (from > Math.min(to, source.lines.length)) {
      throw new KeyholeError("input", `There are no such lines: ${source.path} has lines 1-${source.lines.length}.`);
    }
    const [{ reader }, end] = [context, Math.min(to, source.lines.length)];
    const isWhole = from === 1 && to === Infinity;
    const view = isWhole ? viewSymbol(source, symbol, reader) : viewLines(source, [from, end], reader);
    return isOwn ? view : { text: view.text };
  },
});

function stored({ graph, runId, log }: ToolContext, id: string): string {
  const text = id === "task" ? taskOf(log) : readOutput(graph.tree, runId, id);
  if (text === undefined) throw new KeyholeError("input", `There is no stored output @${id}.`);
  return text;
}

/** A file that is named by its path needs no index. A folder gives its listing. */
async function find(
  context: ToolContext,
  name: string,
): Promise<string | { source: Source; symbol: ParsedSymbol; isOwn: boolean }> {
  const { tree } = context.graph;
  const open = async (home: typeof tree, path: string, shownAs: string, symbol?: ParsedSymbol) => {
    const unsaved = home === tree ? await context.readUnsaved?.(path) : undefined;
    const source = await (unsaved === undefined ? openSource(home, path) : sourceOf(path, unsaved));
    if (!source?.symbols[0]) throw new KeyholeError("input", `${name} is not a text file that exists.`);
    const found = unsaved === undefined ? symbol : source.symbols.find(({ name }) => name === symbol?.name);
    return { source: { ...source, path: shownAs }, symbol: found ?? source.symbols[0], isOwn: home === tree };
  };
  const scratch = scratchFile(name);
  if (scratch) return open(scratch.tree, scratch.path, name);
  if (!isInstalled(name) && existsSync(resolve(tree.root, name)) && statSync(resolve(tree.root, name)).isFile()) {
    const path = allowPath(tree, name);
    return open(tree, path, path);
  }

  const area = name.includes("::") ? undefined : await findArea(context, name);
  const inside = area ? listFiles(area.graph.tree).files.filter((path) => isWithin(path, area.path)) : [];
  if (area && !inside.includes(area.path)) {
    const entries = inside.map((path) => path.slice(area.path ? area.path.length + 1 : 0).replace(/\/.*/s, "/"));
    return [...new Set(entries)].join("\n") || "The folder is empty.";
  }
  const { graph, prefix, symbol } = await findPlace({ ...context, graph: await context.graphFor(name) }, name);
  return open(graph.tree, symbol.path, prefix + symbol.path, symbol);
}
