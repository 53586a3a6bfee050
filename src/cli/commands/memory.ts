import { KeyholeError } from "../../errors.js";
import type { Graph } from "../../graph/graph.js";
import { isStale } from "../../memory/anchors.js";
import { ENTRY_KINDS, type Entry, type EntryKind, forget as forgetEntries, listEntries } from "../../memory/entries.js";
import { type Memory, withMemory } from "../../memory/memory.js";
import { addEntry, describeEntry } from "../../search/entries.js";
import { entriesAbout } from "../../search/recall.js";
import type { Answer, Call } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { searchSetup } from "../search-options.js";
import { out, plain, warn } from "../terminal.js";

type KindFlag = { kind?: string };

export function list(call: Call<KindFlag>): Promise<Answer> {
  return withBoth(call, (graph, memory) =>
    listing(graph, listEntries(memory, kindsIn(call.flags)), "Nothing has been learned yet."),
  );
}

export function search(call: Call<KindFlag>): Promise<Answer> {
  const [text = ""] = call.args;
  return withBoth(call, async (graph, memory) => {
    const { embedder } = await searchSetup(call);
    const found = await entriesAbout(graph, listEntries(memory, kindsIn(call.flags)), text, embedder);
    return listing(graph, found, "Nothing is remembered about that.");
  });
}

export function add(call: Call<KindFlag & { symbol?: string[] }>): Promise<Answer> {
  const [text = ""] = call.args;
  const [kind = "note"] = kindsIn(call.flags) ?? [];
  return withBoth(call, (graph, memory) => {
    const id = addEntry(graph, memory, { kind, text, symbols: call.flags.symbol });
    return { json: { id }, text: `Stored as entry ${id}.` };
  });
}

export function forget(call: Call<{ stale?: boolean }>): Promise<Answer> {
  const given = call.args.map(Number);
  if (!given.every(Number.isSafeInteger) || (given.length === 0 && !call.flags.stale)) {
    throw new KeyholeError("input", "Give the numbers that `keyhole memory list` shows, or --stale.");
  }
  return withBoth(call, (graph, memory) => {
    const stale = call.flags.stale ? listEntries(memory).filter(({ anchors }) => isStale(graph, anchors)) : [];
    const forgotten = [...new Set([...given, ...stale.map(({ id }) => id)])];
    forgetEntries(memory, forgotten);
    return { json: { forgotten }, text: `Forgot ${forgotten.join(", ") || "nothing"}.` };
  });
}

function withBoth(call: Call, work: (graph: Graph, memory: Memory) => Answer | Promise<Answer>): Promise<Answer> {
  return withFreshGraph(call, (graph) => withMemory(call.tree, warn, (memory) => work(graph, memory)));
}

function kindsIn({ kind }: KindFlag): EntryKind[] | undefined {
  const known = ENTRY_KINDS.filter((one) => one === kind);
  if (kind === undefined || known.length > 0) return kind === undefined ? undefined : known;
  throw new KeyholeError("input", `--kind must be one of: ${ENTRY_KINDS.join(", ")}.`);
}

function listing(graph: Graph, found: Entry[], ifEmpty: string): Answer {
  const entries = found.map((entry) => describeEntry(graph, entry));
  const lines = entries.map(({ id, kind, text, symbols, stale }) => {
    const about = out.dim(plain(symbols.join(kind === "link" ? " -> " : ", ")));
    return `${out.bold(String(id))}  ${kind}  ${about}${stale ? out.yellow("  stale") : ""}\n${plain(text).replace(/^/gm, "    ")}`;
  });
  return { json: { entries }, text: lines.join("\n") || ifEmpty };
}
