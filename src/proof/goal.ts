import type { Graph } from "../graph/graph.js";
import type { CodeSymbol } from "../graph/symbol.js";
import { isTestFile, isTestPath } from "../graph/test-paths.js";
import { isNamed } from "../graph/tokens.js";
import { reachedFrom } from "../graph/walk.js";
import { MOST_FAILURES, shortTestName, testSymbols } from "../search/failing-tests.js";
import { mentionedFiles, mentionedSymbols } from "../search/mentions.js";
import type { Failure, TestReport } from "../verify/report.js";

const REACH_DEPTH = 6;
const TESTS = String.raw`\b(?:tests?|specs?|suite|ci|build|make check|pytest|vitest|jest|doctests?)\b`;
const ASKS_FOR_PASSES = new RegExp(
  [
    String.raw`${TESTS}.{0,200}\b(fail(s|ed|ing|ures?)?|(is|are) (red|broken)|(\w+n't|not) pass)\b`,
    String.raw`\b(failing|failed|broken|red|fix(?! .*\b(add|write)\b))( \S+){0,2} ${TESTS}`,
    String.raw`\b(make|get|so|until|ensure)\b.{0,200}${TESTS}.{0,200}(?<!still |keep |stay )\b(pass(es|ing)?|green)\b`,
  ].join("|"),
  "i",
);
const ASKS_FOR_TESTS = new RegExp(
  [
    String.raw`^\W*((?!not|never|without)\w+ ){0,3}?(add|write|create|generate|update|rewrite|rename|delete|remove|skip)` +
      String.raw`( (?!(and|but|with|so|to|for|in|until|that|then)\b)\S+(?<![,.;])){0,3} \W?(tests?\b|specs?\b|snapshots?\b|test_)`,
    String.raw`^\W*(improve|increase|raise) .*coverage|^\W*(test|cover) (?!.*\b(fail|pass|red\b|broken))`,
  ].join("|"),
  "i",
);
const QUESTION =
  /^\W*(why|what|where|which|how|explain|describe)\b|^(?!\W*(please|(can|could|would|will) you)\b).*\?\s*$/is;

/** The task is to write or change tests, so none that fails is its goal. */
export const asksForTests = (task: string) => ASKS_FOR_TESTS.test(task);

/** Whether it is worth running the suite before anything else. */
export function isAboutFailingTests(graph: Graph, task: string): boolean {
  const [words = ""] = task.split(/^```/m, 1);
  if (asksForTests(task) || (QUESTION.test(words) && !/\b(fix|make|repair|mend)\b/i.test(words))) return false;
  if (ASKS_FOR_PASSES.test(task)) return true;
  const tests = graph.files().flatMap(({ path }) => (isTestFile(path) ? graph.symbolsIn(path) : []));
  return tests.some(({ kind, name }) => kind !== "module" && namesTitle(task, name.replace(/^\w+\.(?=\w+$)/, "")));
}

/**
 * The failures that a task is about: those that it names; else those that reach the code that it names; else, if it
 * plainly asks for failing tests to pass, all of them. `loosely` also takes a plain word for the name of code.
 */
export function chooseGoal(
  graph: Graph,
  task: string,
  { failures, passed }: Pick<TestReport, "failures" | "passed">,
  loosely = false,
): Failure[] {
  if (asksForTests(task)) return [];
  const inFull = (test: string) => isNamed(task, test) || isNamed(task, test.replace(/\[.*\]$/s, ""));
  const inShort = (test: string) => namesTitle(task, shortTestName(test));
  for (const names of [inFull, inShort]) {
    const named = failures.filter(({ test }) => names(test));
    if (named.length > 0 || passed.some(names)) return named;
  }

  const reaching = (code: CodeSymbol[]) =>
    failures.filter((failure) => {
      const framed = failure.frames.flatMap(({ path, line }) => graph.symbolAt(path, line) ?? []);
      const starts = [...framed, ...testSymbols(graph, failure)].map(({ id }) => id);
      if (code.length === 0 || starts.length === 0) return code.length > 0 && loosely;
      const reached = reachedFrom(graph, starts, { depth: REACH_DEPTH });
      return code.some(({ id }) => reached.has(id));
    });
  const near = reaching(namedCode(graph, task));
  if (near.length > 0) return near;
  if (ASKS_FOR_PASSES.test(task)) return [...failures];
  return loosely ? reaching(namedCode(graph, task, true)) : [];
}

/** The symbols that a task names, and those of the files that it names. */
export function namedCode(graph: Graph, task: string, loosely = false): CodeSymbol[] {
  const paths = graph.files().map(({ path }) => path);
  const words = loosely ? [...new Set(task.match(/[\w$]{3,}/g))].slice(0, 200) : [];
  return [
    ...mentionedSymbols(graph, task).map(({ thing }) => thing),
    ...mentionedFiles(paths, task).flatMap(({ thing }) => graph.symbolsIn(thing.path)),
    ...words
      .flatMap((word) => graph.symbolsNamed(word))
      .filter(({ kind, path }) => kind !== "section" && !isTestPath(path)),
  ];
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

/** A test called `works` is not named by every task with that word in it, nor a suite by the code that it is named for. */
function namesTitle(task: string, title: string): boolean {
  const inWords = /^test_(\w+_\w+_\w+)$/.exec(title)?.[1]?.replaceAll("_", " ") ?? title;
  return (
    / |^test_|^Test[A-Z_]|^(test|should)[A-Z]|_\w+_/.test(title) && (isNamed(task, title) || isNamed(task, inWords))
  );
}
