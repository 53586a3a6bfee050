import { z } from "zod";
import { KeyholeError } from "../../../errors.js";
import type { Graph } from "../../../graph/graph.js";
import { type Entry, forget as forgetEntries, listEntries } from "../../../memory/entries.js";
import { withAnyMemory } from "../../../memory/fresh-graph.js";
import { withMemory } from "../../../memory/memory.js";
import { addEntry, describeEntry } from "../../../search/entries.js";
import { entriesAbout } from "../../../search/recall.js";
import { setUpSearch } from "../../../search/setup.js";
import { defineTool } from "../tool.js";

export const recall = defineTool({
  name: "recall",
  description: "Notes and past fixes about some words or a symbol. With no query, the newest.",
  annotations: { readOnlyHint: true },
  input: { query: z.string().trim().optional() },
  defaultBudget: 800,
  async answer({ graph, settings, warn, signal }, { query }) {
    const all = (await withAnyMemory(graph.tree, warn, listEntries)) ?? [];
    if (all.length === 0) return "Nothing has been learned yet.";
    const { embedder } = await setUpSearch(graph.tree, settings, warn, signal);
    const found = query ? await entriesAbout(graph, all, query, embedder) : all;
    return found.map((entry) => entryLine(graph, entry)).join("\n") || "Nothing is remembered about that.";
  },
});

export const remember = defineTool({
  name: "remember",
  description:
    "Stores text about symbols for later, or forgets ids from recall. A link adds a missed call: symbols are [caller, callee].",
  input: {
    text: z.string().optional(),
    kind: z.enum(["note", "decision", "link"]).optional(),
    symbols: z.array(z.string()).optional(),
    forget: z.array(z.int()).optional(),
  },
  defaultBudget: 200,
  answer({ graph, warn }, { text, kind = "note", symbols, forget = [] }) {
    if (text === undefined && forget.length === 0) {
      throw new KeyholeError("input", "Give text to store, ids to forget, or both to replace an entry.");
    }
    return withMemory(graph.tree, warn, (memory) =>
      // A replacement that is refused must not cost the entry that it was to replace.
      memory.db.transaction(() => {
        forgetEntries(memory, forget);
        const named = symbols?.length ? symbols : undefined;
        const stored = text !== undefined && `Stored as #${addEntry(graph, memory, { kind, text, symbols: named })}.`;
        return [stored, forget.length > 0 && `Forgot #${forget.join(", #")}.`].filter(Boolean).join(" ");
      }),
    );
  },
});

function entryLine(graph: Graph, entry: Entry): string {
  const { id, kind, text, symbols, stale } = describeEntry(graph, entry);
  const about = symbols.length > 0 ? ` (${symbols.join(kind === "link" ? " -> " : ", ")})` : "";
  return `#${id} ${kind}${about}${stale ? " [stale: that code has changed]" : ""}: ${text.replaceAll("\n", "\n  ")}`;
}
