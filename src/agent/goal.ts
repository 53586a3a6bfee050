import type { Graph } from "../graph/graph.js";
import { isTestPath } from "../graph/test-paths.js";
import { reachedFrom } from "../graph/walk.js";
import { MOST_FAILURES, shortTestName, testSymbols } from "../search/failing-tests.js";
import { mentionedFiles, mentionedSymbols } from "../search/mentions.js";
import type { Failure } from "../verify/report.js";

const REACH_DEPTH = 6;

/**
 * The failures that a task is about: those that it names; or if it names code instead, those that involve that
 * code; or else all of them. The rest neither block the run nor count for it.
 */
export function chooseGoal(graph: Graph, task: string, failures: readonly Failure[]): Failure[] {
  const inFull = failures.filter(({ test }) => isNamed(task, test) || isNamed(task, test.replace(/\[.*\]$/s, "")));
  if (inFull.length > 0) return inFull;
  const inShort = failures.filter(
    ({ test }) => isDistinctive(shortTestName(test)) && isNamed(task, shortTestName(test)),
  );
  if (inShort.length > 0) return inShort;

  const files = new Set(
    mentionedFiles(
      graph.files().map(({ path }) => path),
      task,
    ).map(({ thing }) => thing.path),
  );
  const named = [
    ...mentionedSymbols(graph, task).map(({ thing }) => thing),
    ...[...files].flatMap((path) => graph.symbolsIn(path)),
  ];
  if (named.length === 0) return [...failures];

  return failures.filter((failure) => {
    const framed = failure.frames.flatMap(({ path, line }) => graph.symbolAt(path, line) ?? []);
    const starts = [...framed, ...testSymbols(graph, failure)].map(({ id }) => id);
    // A failure that has no place in the graph cannot be ruled out.
    if (starts.length === 0) return true;
    const reached = reachedFrom(graph, starts, { depth: REACH_DEPTH });
    return named.some(({ id }) => starts.includes(id) || reached.has(id));
  });
}

/** The failures to rank by: the goal's, then others in the same test files, which tend to share their cause. */
export function evidenceFor(goal: readonly Failure[], failures: readonly Failure[]): Failure[] {
  const goalFiles = new Set(testFilesOf(goal));
  const kindred = failures.filter((failure) => testFilesOf([failure]).some((path) => goalFiles.has(path)));
  return [...new Set([...goal, ...kindred])].slice(0, MOST_FAILURES);
}

export function testFilesOf(failures: readonly Failure[]): string[] {
  return [...new Set(failures.flatMap(({ frames }) => frames.map(({ path }) => path).filter(isTestPath)))];
}

/** A test called `works` is not named by every task with that word in it. */
function isDistinctive(name: string): boolean {
  return /[_ ]|[a-z][A-Z]/.test(name);
}

function isNamed(task: string, name: string): boolean {
  for (let at = task.indexOf(name); at >= 0 && name !== ""; at = task.indexOf(name, at + 1)) {
    if (!/\w/.test(task[at - 1] ?? "") && !/[\w[]/.test(task[at + name.length] ?? "")) return true;
  }
  return false;
}
