import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { viewMatches } from "../context/output/output.js";
import { KeyholeError } from "../errors.js";
import { splitArea } from "../graph/places.js";
import { Tally } from "../search/signal.js";
import { grep as findLines, isWithin } from "../workspace/grep.js";
import { listFiles } from "../workspace/listing.js";
import { defineTool, TAKES } from "./tool.js";

/** Of more, a model reads the first page and takes it for all there is. */
const LEAST_TOO_MANY = 100;
const TOKENS_PER_MATCH = 8;

export const grep = defineTool({
  name: "grep",
  description: "Find lines by regex. With only a glob, list files",
  schema: z.object({ pattern: z.string().optional(), path: z.string().optional(), glob: z.string().optional() }),
  effect: "looks",
  verbs: {
    grep: {
      usage: "grep REGEX - likewise",
      takes: TAKES.text,
      read: (text) => ({ pattern: text.replace(/^(-\w+ +)+(?=\S)/, "").replace(/^(["'`])(.+)\1(?= |$)/, "$2") }),
    },
  },
  action: ({ pattern, path, glob }) => ["grep", [pattern ?? glob, path].filter(Boolean).join(" in ")],

  async run({ pattern, glob, ...args }, context) {
    const { query, graph, prefix, path } = await splitArea(context, pattern ?? "", args.path);
    const fits = glob ? picomatch([glob, `**/${glob}`], { dot: true }) : () => true;
    if (!query) {
      const files = listFiles(graph.tree).files.filter((file) => isWithin(file, path) && fits(file));
      return { text: files.map((file) => prefix + file).join("\n") || "No file matches." };
    }
    const matches = findLines(graph.tree, query, path).flatMap((match) =>
      fits(match.path) ? { ...match, path: prefix + match.path } : [],
    );
    if (matches.length > Math.max(LEAST_TOO_MANY, context.reader.budget / TOKENS_PER_MATCH)) throw tooWide(matches);
    const { isWhole, ...view } = await viewMatches(matches, context.reader);
    if (isWhole) return { ...view, text: view.text || "No line matches." };
    const id = context.reader.store(
      matches.map(({ path, line, text }) => `${path}:${line}: ${text.trim()}`).join("\n"),
    );
    return { ...view, text: `${view.text}\n[All ${matches.length} matches: read @${id}]` };
  },
});

function tooWide(matches: { path: string }[]): KeyholeError {
  const folders = new Set(matches.map(({ path }) => posix.dirname(path)));
  const places = new Tally<string>();
  for (const { path } of matches) places.add(folders.size > 1 ? posix.dirname(path) : path, 1);
  const busiest = places.best(3).map((place) => `\`in ${place}\` (${places.of(place)})`);
  const advice = `Use a longer pattern, or add one of ${busiest.join(", ")}.`;
  return new KeyholeError("refused", `That is too wide: ${matches.length} lines match. ${advice}`);
}
