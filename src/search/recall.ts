import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { type Term, termsOf } from "../graph/words.js";
import { anchored, anchorLabel, isStale } from "../memory/anchors.js";
import { type Anchor, type Entry, type EntryKind, listEntries } from "../memory/entries.js";
import type { Memory } from "../memory/memory.js";
import { type Embedder, similarity } from "../model/embed/embedder.js";
import { concernedSymbols } from "./citations.js";
import { Tally } from "./signal.js";

/** What an entry should be about: some words, and perhaps the code at hand. */
export interface Cue {
  text: string;
  near?: readonly CodeSymbol[];
}

export interface Recalled extends Entry {
  /** From 0 to 1. */
  relevance: number;
  stale: boolean;
}

/** The kinds that say something of the code, as against a run's own bookkeeping. */
export const KNOWLEDGE: readonly EntryKind[] = ["note", "decision", "finding", "cause", "error", "fix", "link"];

const MOST_RECALLED = 30;
const LEAST_RELEVANCE = 0.15;
const NEARNESS = { same: 0.7, neighbour: 0.35, sameFile: 0.2 };
/** Unrelated texts about code are already this similar. */
const SIMILARITY_FLOOR = 0.4;
const CUE_CHARACTERS = 4000;
const STALE_SHARE = 0.5;

/** The entries that bear on a cue by their words, their meaning or their place in the graph, best first. */
export async function recall(
  graph: Graph,
  entries: readonly Entry[],
  cue: Cue,
  embedder?: Embedder,
): Promise<Recalled[]> {
  if (entries.length === 0) return [];
  const text = cue.text.slice(0, CUE_CHARACTERS);
  const texts = entries.map((entry) => [entry.text, ...entry.anchors.map(({ name }) => name)].join(" "));
  const byWords = sharedWords(text, texts);
  const [cueVector, ...vectors] = (await embedder?.embed([text, ...texts])) ?? [];
  const nearnessOf = nearness(graph, cue.near ?? []);

  const scored = entries.map((entry, at) => {
    const [vector, words = 0] = [vectors[at], byWords[at]];
    const meaning =
      cueVector && vector ? (similarity(cueVector, vector) - SIMILARITY_FLOOR) / (1 - SIMILARITY_FLOOR) : 0;
    const place = Math.max(0, ...entry.anchors.map(nearnessOf));
    // Any one of the three is reason enough.
    return { ...entry, relevance: 1 - (1 - words) * (1 - Math.max(0, meaning)) * (1 - place) };
  });
  return scored
    .filter(({ relevance }) => relevance >= LEAST_RELEVANCE)
    .sort((a, b) => b.relevance - a.relevance)
    .slice(0, MOST_RECALLED)
    .map((entry) => ({ ...entry, stale: isStale(graph, entry.anchors) }));
}

/** The entries that bear on some words, or on the code that they name, best first. */
export function entriesAbout(graph: Graph, entries: Entry[], text: string, embedder?: Embedder): Promise<Recalled[]> {
  return recall(graph, entries, { text, near: concernedSymbols(graph, text) }, embedder);
}

/** By symbol id: how much what has been learned about that symbol bears on a task. */
export async function findingsFor(graph: Graph, memory: Memory, task: string, embedder?: Embedder) {
  const tied = listEntries(memory, KNOWLEDGE).filter(({ anchors }) => anchors.length > 0);
  const findings = new Tally<number>();
  for (const { anchors, relevance, stale } of await recall(graph, tied, { text: task }, embedder)) {
    for (const { id } of anchors.flatMap((anchor) => anchored(graph, anchor))) {
      findings.raise(id, relevance * (stale ? STALE_SHARE : 1));
    }
  }
  return findings;
}

/** For each text, the share of its terms that the cue has, or of the cue's that it has. Rare terms count for more. */
function sharedWords(cue: string, texts: string[]): number[] {
  const termSets = texts.map((text) => new Set(termsOf(text)));
  const holders = new Tally<Term>();
  for (const terms of termSets) for (const term of terms) holders.add(term, 1);
  const weigh = (terms: Term[]) =>
    terms.reduce((sum, term) => sum + Math.log(1 + texts.length / Math.max(1, holders.of(term))), 0);

  const asked = new Set(termsOf(cue));
  const askedWeight = weigh([...asked]);
  return termSets.map((terms) => {
    const shared = weigh([...terms].filter((term) => asked.has(term)));
    return shared && shared / Math.min(askedWeight, weigh([...terms]));
  });
}

function nearness(graph: Graph, near: readonly CodeSymbol[]): (anchor: Anchor) => number {
  const known = new Tally<string>();
  for (const symbol of near) {
    const around = [
      ...graph.edgesFrom(symbol.id).map(({ target }) => target),
      ...graph.edgesTo(symbol.id).map(({ source }) => source),
    ];
    for (const other of around.flatMap((id) => graph.symbol(id) ?? []))
      known.raise(anchorLabel(other), NEARNESS.neighbour);
    known.raise(anchorLabel(symbol), NEARNESS.same);
  }
  const files = new Set(near.map(({ path }) => path));
  return (anchor) => known.of(anchorLabel(anchor)) || (files.has(anchor.path) ? NEARNESS.sameFile : 0);
}
