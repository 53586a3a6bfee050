import { parsePatch, type StructuredPatchHunk } from "diff";
import { z } from "zod";
import { isCallable } from "../../graph/calls.js";
import type { Graph } from "../../graph/graph.js";
import type { CodeSymbol } from "../../graph/symbol.js";
import { roleOf } from "../../search/roles.js";
import { createScene } from "../../search/scene.js";
import { readText } from "../../workspace/files.js";
import { askClone, cloneSchema, layOut, type Workshop } from "./clones.js";
import { type Example, exampleOf, withIndexed } from "./example.js";

/** The part of a repository's past to learn from. */
export const historySchema = z.object({
  clone: cloneSchema,
  /** How many examples are wanted. */
  commits: z.number().int().positive(),
  /** Later commits are left alone, since they may hold the fixes that a ranker is scored on. */
  before: z.iso.date().optional(),
});

export type History = z.infer<typeof historySchema>;

interface Commit {
  id: string;
  message: string;
  sources: string[];
}

/** Indexing is the cost, so the commits that follow one tree are all looked up in that tree. */
const COMMITS_PER_TREE = 150;
const MOST = { files: 15, sources: 5, functions: 10 };
const LEAST_WORDS = 5;
/** Such a message says nothing of what the code does. */
const CHORE =
  /typo|pep ?8|whitespace|cosmit|\bdocs?\b|docstring|spelling|flake|lint|bump|revert|unused|clean ?up|release|version/i;
const TRAILER = /^([\w-]+-(by|id):|svn path|Thanks|Backport).*/gim;

/** A commit's message is a task, and the functions that it changed are the answer. The latest come first. */
export async function commitExamples(
  { clone, before, commits: count }: History,
  workshop: Workshop,
): Promise<Example[]> {
  const commits = await usableCommits(workshop, clone, before);
  const examples: Example[] = [];
  for (let from = 0; from < commits.length && examples.length < count; from += COMMITS_PER_TREE) {
    const group = commits.slice(from, from + COMMITS_PER_TREE);
    await withIndexed(await layOut(workshop, clone, `${group.at(-1)?.id}^`), async (graph) => {
      for (const { id, message, sources } of group) {
        const show = ["--literal-pathspecs", "show", "--format=", "-U2", "--no-ext-diff", id, "--", ...sources];
        const spans = functionsChanged(graph, await askClone(workshop, clone, show));
        if (spans.length === 0 || spans.length > MOST.functions || examples.length >= count) continue;
        const gold = { files: [...new Set(spans.map(({ path }) => path))], spans };
        const scene = createScene(graph, { task: message });
        examples.push(await exampleOf(scene, { id, repository: clone, kind: "commit", gold }));
      }
    });
  }
  return examples;
}

async function usableCommits(workshop: Workshop, clone: string, before?: string): Promise<Commit[]> {
  const flags = ["--no-merges", "--no-renames", "--name-status", "--format=%x01%H%x02%B%x02"];
  const log = await askClone(workshop, clone, ["log", ...flags, ...(before ? [`--before=${before}`] : [])]);
  return log.split("\x01").flatMap((entry) => {
    const [id = "", text = "", listing = ""] = entry.split("\x02");
    const files = listing.trim().split("\n");
    const sources = files.flatMap((line) => /^M\t(.*)/.exec(line)?.[1] ?? []).filter((one) => roleOf(one) === "source");
    const message = text.replace(TRAILER, "").trim();
    const [title = ""] = message.split("\n", 1);
    const isSmall = files.length <= MOST.files && sources.length > 0 && sources.length <= MOST.sources;
    return isSmall && title.split(/\s+/).length >= LEAST_WORDS && !CHORE.test(title) ? { id, message, sources } : [];
  });
}

/** The tree is older than the patch, so each hunk is found by its text. If most are not, the answer is unknown. */
function functionsChanged(graph: Graph, patch: string): CodeSymbol[] {
  const places = parsePatch(patch).flatMap(({ oldFileName = "", hunks }) => {
    const path = oldFileName.replace(/^a\//, "");
    const text = graph.symbolsIn(path).length > 0 ? (readText(graph.tree, path) ?? "") : "";
    return hunks.map((hunk) => ({ path, line: firstChangedLine(text, hunk) }));
  });
  const found = places.flatMap(({ path, line }) => (line ? (graph.symbolAt(path, line) ?? []) : []));
  if (2 * found.length <= places.length) return [];
  return [...new Map(found.filter(isCallable).map((symbol) => [symbol.id, symbol])).values()];
}

function firstChangedLine(text: string, { lines }: StructuredPatchHunk): number | undefined {
  const old = lines.flatMap((line) => (/^[ -]/.test(line) ? line.slice(1) : [])).join("\n");
  const at = text.indexOf(old);
  if (at < 0 || text.includes(old, at + 1)) return undefined;
  const changed = lines.findIndex((line) => !line.startsWith(" "));
  // An insertion counts for the line above it.
  return text.slice(0, at).split("\n").length + changed - (lines[changed]?.startsWith("+") ? 1 : 0);
}
