import type { Graph } from "../graph/graph.js";
import type { ParsedSymbol } from "../graph/symbol.js";
import { isTestPath } from "../graph/test-paths.js";
import { chooseGoal, evidenceFor } from "../proof/goal.js";
import type { Query } from "../search/query.js";
import { recordingRanking } from "../search/rankings.js";
import { type SearchOptions, search } from "../search/search.js";
import { lineSuspicion } from "../search/suspicion.js";
import { type Tester, unusableSuite } from "../verify/tester.js";
import { readText } from "../workspace/files.js";
import { fingerprint } from "../workspace/fingerprint.js";
import type { Tree } from "../workspace/tree.js";
import { isTiny, type RepairContext } from "./attempt.js";
import { rerank } from "./rerank.js";
import type { Candidate, Suspect } from "./steps.js";

const MOST_SUSPECTS = 15;
/** With a best score this high the ranker needs no second opinion. */
const SURE = 0.5;

/** Ranks the code by the task, the failures and what those tests ran. */
export async function rank(run: RepairContext, query: Query): Promise<Suspect[]> {
  const { graph, file, settings } = run;
  const hasFailures = Boolean(query.failures?.length);
  const find = (options: SearchOptions) => search(graph, query, { ...run.search, top: MOST_SUSPECTS, ...options });
  const within = (path: string) => path !== file && mayEdit(run, hasFailures, path);
  const found = await find({ within, ...recordingRanking(graph.tree, run.runId, run.stepNumber()) });
  // A failing test rejects an edit in the wrong place. Without one, the first harmless edit is kept.
  const isUnsure = !hasFailures && file === undefined && (found[0]?.score ?? 1) < SURE;
  const canAsk = !isTiny(run.model) && run.callsLeft() >= 2 && !settings.resample;
  const chosen = isUnsure && canAsk ? await rerank(run, query, found) : found;
  const inFile = file === undefined ? [] : await find({ within: (path) => path === file });
  const first = file === undefined || inFile.length > 0 ? inFile : graph.symbolsIn(file);
  const ranked = [...first, ...chosen].slice(0, settings.resample ? 1 : MOST_SUSPECTS);
  const text = "No code matches the task. Name a symbol in it, or a file with --file.";
  if (ranked.length === 0) run.emit({ type: "notice", text });
  return asSuspects(graph.tree, ranked, query);
}

/** Runs the tests, and returns the query that the first suspects would be ranked by. */
export async function queryWithFailures(graph: Graph, task: string, tester: Tester): Promise<Query> {
  const report = await tester.run({ kind: "suite" });
  const problem = unusableSuite(tester, report);
  if (problem) throw problem;
  const goal = chooseGoal(graph, task, report, true);
  const failures = evidenceFor(goal.length > 0 ? goal : report.failures, report.failures);
  return { task, failures, traces: await tester.trace(failures) };
}

export function mayEdit({ scope }: RepairContext, hasFailures: boolean, path: string): boolean {
  return (!scope || path.startsWith(`${scope}/`)) && !(hasFailures && isTestPath(path));
}

/** The text of a suspect's file, or undefined if it has changed since it was ranked. */
export function textIfUnchanged(tree: Tree, { path, hash }: Candidate["suspect"]): string | undefined {
  const text = readText(tree, path) ?? "";
  return fingerprint(text) === hash ? text : undefined;
}

/** The symbols, each with what the failing tests know about it. */
export function asSuspects(
  tree: Tree,
  symbols: readonly (ParsedSymbol & { score?: number })[],
  { failures = [], traces = [] }: Query,
): Suspect[] {
  const suspicion = lineSuspicion(traces);
  return symbols.map(({ path, name, kind, startLine, endLine, score }) => {
    const isInside = (line: number) => startLine <= line && line <= endLine;
    const crashed = failures.find(({ frames }) => frames.some((frame) => frame.path === path && isInside(frame.line)));
    const ranIt = traces.find(({ failed, lines }) => failed && [...(lines.get(path) ?? [])].some(isInside));
    const hash = fingerprint(readText(tree, path) ?? "");
    const ran = [...(suspicion.get(path) ?? [])].filter(([line]) => isInside(line));
    return { path, name, kind, startLine, endLine, hash, ran, score, test: (crashed ?? ranIt)?.test };
  });
}
