import { z } from "zod";
import { firstLines } from "../context/clip.js";
import { withFindings } from "../context/findings.js";
import { symbolLine } from "../context/wording.js";
import { KeyholeError } from "../errors.js";
import { splitArea } from "../graph/places.js";
import { termsOf } from "../graph/words.js";
import { byText, inThisOrder } from "../search/plain.js";
import { search as rank } from "../search/search.js";
import { isWithin } from "../workspace/grep.js";
import { defineTool, HIDDEN, TAKES } from "./tool.js";

const MOST_RESULTS = 8;

export const search = defineTool({
  name: "search",
  description: "Find code by meaning or name",
  schema: z.object({ query: z.string(), path: z.string().optional().meta(HIDDEN) }),
  effect: "looks",
  verbs: {
    search: {
      usage: "search WORDS - add `in FOLDER` or `in INSTALLED_PACKAGE` to look there",
      takes: TAKES.text,
      read: (query) => ({ query }),
    },
  },
  action: ({ query, path }) => ["search", path ? `${query} in ${path}` : query],

  async run(args, context) {
    await context.refreshWords();
    const { query: task, graph, prefix, path } = await splitArea(context, args.query, args.path);
    if (termsOf(task).length === 0)
      throw new KeyholeError("refused", "That is too wide. Search for a name, or for words that the code would hold.");
    const found = await rank(graph, prefix ? { task } : await withFindings(context, { task }), {
      ...context.search,
      // A policy that keeps code in the order met has no order for what is searched for.
      ...(context.search.fills && { rank: (scene) => inThisOrder(byText(scene)) }),
      top: MOST_RESULTS,
      within: (file) => isWithin(file, path),
    });
    const lines = found.map((symbol) => `${prefix}${symbolLine(symbol)} (lines ${symbol.startLine}-${symbol.endLine})`);
    const shown = firstLines(lines, context.reader.budget);
    return { text: shown.join("\n") || "Nothing matches. Try other words, or grep." };
  },
});
