import { KeyholeError } from "../errors.js";
import type { Graph } from "../graph/graph.js";
import { requireSymbol } from "../graph/lookup.js";
import { anchorLabel, anchorTo, isStale } from "../memory/anchors.js";
import { type Entry, type EntryKind, remember } from "../memory/entries.js";
import type { Memory } from "../memory/memory.js";
import { redact } from "../secrets.js";
import { concernedSymbols } from "./citations.js";

// Memory as someone outside a run reads and writes it: the user, or another agent.

/** Stores an entry and returns its id. With no symbols given, it is tied to those that its text names. */
export function addEntry(
  graph: Graph,
  memory: Memory,
  { kind, text, symbols: named }: { kind: EntryKind; text: string; symbols?: string[] },
): number {
  if (text.trim() === "") throw new KeyholeError("input", "The text is empty. Say what to remember.");
  if (kind === "link" && named?.length !== 2) {
    throw new KeyholeError("input", "A link joins two symbols. Name the caller, and then the called.");
  }
  const symbols = named?.map((name) => requireSymbol(graph, name)) ?? concernedSymbols(graph, text);
  const anchors = symbols.map((symbol) => anchorTo(graph, symbol));
  return remember(memory, null, { kind, text: redact(text.trim()), anchors });
}

export function describeEntry(graph: Graph, { id, kind, text, anchors, runId, createdAt }: Entry) {
  return { id, kind, text, symbols: anchors.map(anchorLabel), stale: isStale(graph, anchors), runId, createdAt };
}
