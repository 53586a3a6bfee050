import type { Graph } from "../graph/graph.js";
import type { LiveGraph } from "../graph/live.js";
import type { ParsedSymbol } from "../graph/symbol.js";
import { anchorTo } from "../memory/anchors.js";
import { type EntryKind, listEntries, type NewEntry } from "../memory/entries.js";
import { entriesOf, type Log, type Passage } from "../memory/log.js";
import type { Memory } from "../memory/memory.js";
import { answersElsewhere } from "../memory/runs.js";
import type { Embedder } from "../model/embed/open.js";
import { concernedSymbols } from "../search/citations.js";
import type { Query } from "../search/query.js";
import { findingsFor, KNOWLEDGE, recall } from "../search/recall.js";
import { type Settings, uses } from "../settings/schema.js";
import { showEarlierTurns } from "./earlier-turns.js";
import { showEntries } from "./entries.js";
import { houseRules } from "./guidance.js";
import { openSource } from "./source.js";
import { paragraphs } from "./wording.js";

/** What it takes to recall what has been learned about a tree. */
export interface Recollection extends LiveGraph {
  runId: string;
  memory: Memory;
  settings: Settings;
  embedder?: Embedder;
}

const MOST_AT_HAND = 2;
const MOST_NEAR = 6;
const MOST_ANCHORS = 4;

/** The run's own decisions and notes, then what earlier runs learned about the task and the code in view. */
export async function showFindings(
  run: Recollection,
  task: string,
  inView: readonly Pick<Passage, "path" | "symbol">[],
  budget: number,
): Promise<string> {
  if (!uses(run.settings, "memory")) return "";
  const { graph, runId } = run;
  const entries = listEntries(run.memory, KNOWLEDGE);
  // The run's own findings come from its handoffs, which the prompt holds anyway.
  const own = (wanted: EntryKind) => entries.filter((entry) => entry.runId === runId && entry.kind === wanted);
  // Nothing has checked an answer, and a user who starts a new chat may well be getting away from it.
  const unchecked = answersElsewhere(run.memory, runId);
  // Without the index, there is no telling whether the code that they are about has changed.
  const earlier = ((await run.isIndexed()) ? entries : []).filter(
    (entry) => entry.runId !== runId && !(entry.kind === "finding" && unchecked.has(entry.runId ?? "")),
  );
  if (earlier.length > 0) await run.refresh();
  const near = inView
    .slice(0, MOST_NEAR)
    .flatMap(({ path, symbol }) => graph.symbolsIn(path).filter(({ name }) => name === symbol));
  const recalled = await recall(graph, earlier, { text: task, near }, run.embedder);
  // A decision does not go stale by being carried out.
  const binding = [...own("decision"), ...own("note")].map((entry) => ({ ...entry, stale: false }));
  const shown = paragraphs(showEntries(binding, budget), showEntries(recalled, budget));
  return shown && `Known so far:\n${shown}`;
}

/** For a prompt of `repair`: the conversation so far, and the rules and findings for one symbol. */
export async function briefingFor(
  run: Recollection & { earlier: Log },
  task: string,
  { path, name }: { path: string; name: string },
  budget: (part: "earlier" | "rules" | "memory") => number,
) {
  return {
    earlier: showEarlierTurns(run.earlier, budget("earlier")),
    rules: houseRules(run.graph.tree, [path], budget("rules")),
    memory: await showFindings(run, task, [{ path, symbol: name }], budget("memory")),
  };
}

/** The query, with what memory says of the code that it concerns. */
export async function withFindings({ graph, memory, settings, embedder }: Recollection, query: Query): Promise<Query> {
  return uses(settings, "memory")
    ? { ...query, findings: await findingsFor(graph, memory, query.task, embedder) }
    : query;
}

/** An entry, tied to the symbols that its text names or, if it names none, to those that the model last worked on. */
export async function entryAbout(graph: Graph, log: Log, kind: EntryKind, text: string): Promise<NewEntry> {
  const named = concernedSymbols(graph, text);
  const symbols = named.length > 0 ? named : (await symbolsAtHand(graph, log)).slice(0, MOST_AT_HAND);
  return { kind, text, anchors: symbols.map((symbol) => anchorTo(graph, symbol)) };
}

/** A finding for each fact that names a symbol which the model has worked on. The rest would mislead out of context. */
export async function findingsIn(graph: Graph, episode: Log, facts: readonly string[]): Promise<NewEntry[]> {
  const symbols = await symbolsAtHand(graph, episode);
  return facts.flatMap((text) => {
    const words = new Set(text.match(/[\p{L}\p{N}_$]{4,}/gu));
    const named = symbols.filter(({ name, kind }) => kind !== "module" && words.has(name.replace(/^.*\./, "")));
    return named.length > 0
      ? { kind: "finding", text, anchors: named.slice(0, MOST_ANCHORS).map((symbol) => anchorTo(graph, symbol)) }
      : [];
  });
}

/** Latest first, as they are now. */
async function symbolsAtHand({ tree }: Graph, log: Log): Promise<ParsedSymbol[]> {
  const symbols = new Set<ParsedSymbol>();
  for (const { passages = [] } of entriesOf(log, "result")
    .slice(-2 * MOST_NEAR)
    .reverse()) {
    for (const path of new Set(passages.flatMap(({ path, by }) => (by === "read" || by === "edit" ? path : [])))) {
      const names = new Set(passages.flatMap((passage) => (passage.path === path ? passage.symbol : [])));
      for (const symbol of (await openSource(tree, path))?.symbols ?? [])
        if (names.has(symbol.name)) symbols.add(symbol);
    }
  }
  return [...symbols];
}
