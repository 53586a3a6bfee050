import type { Graph } from "../../graph/graph.js";
import { wordsOf } from "../../graph/words.js";
import { roleOf } from "../../search/roles.js";
import { createScene, type Scene, sourceOf } from "../../search/scene.js";
import { shuffled } from "../random.js";
import { type Example, exampleOf } from "./example.js";

const PHRASE_WORDS = 6;

/**
 * A query for a random symbol, by its name or by a few of its words. The fix of an issue is always in a function,
 * so without these the ranker would learn that nobody ever wants a class, a test or a document.
 */
export async function lookupExample(
  graph: Graph,
  embedder: Scene["embedder"],
  issue: Example,
  random: () => number,
): Promise<Example | undefined> {
  const [role] = shuffled(["source", "source", "test", "text"], random);
  const [file] = shuffled(
    graph.files().filter(({ path }) => roleOf(path) === role),
    random,
  );
  const symbols = file ? graph.symbolsIn(file.path) : [];
  const [symbol] = shuffled(symbols.length > 1 ? symbols.slice(1) : symbols, random);
  if (!symbol) return undefined;

  const words = wordsOf(sourceOf(createScene(graph, { task: "" }), symbol));
  const from = Math.floor(random() * Math.max(0, words.length - PHRASE_WORDS));
  const byName = role !== "text" && symbol.kind !== "module" && random() < 0.6;
  const task = byName ? symbol.name : words.slice(from, from + PHRASE_WORDS).join(" ");
  const gold = { files: [symbol.path], spans: [symbol] };
  const about = { id: `${issue.id}-lookup`, repository: issue.repository, kind: "lookup" as const, gold };
  return exampleOf(createScene(graph, { task }, { embedder }), about);
}
