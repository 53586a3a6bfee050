import { z } from "zod";
import { showEntries } from "../context/entries.js";
import { listEntries } from "../memory/entries.js";
import { entriesAbout } from "../search/recall.js";
import { defineTool, TAKES } from "./tool.js";

export const recall = defineTool({
  name: "recall",
  description: "Search what was learned about this repository",
  schema: z.object({ query: z.string().min(1) }),
  effect: "looks",
  needs: "memory",
  verbs: { recall: { usage: "recall WORDS", takes: TAKES.text, read: (query) => ({ query }) } },
  action: ({ query }) => ["recall", query],

  async run({ query }, { graph, memory, embedder, reader, refresh }) {
    await refresh();
    const found = await entriesAbout(graph, listEntries(memory), query, embedder);
    return { text: showEntries(found, reader.budget) || "Nothing is remembered about that." };
  },
});
