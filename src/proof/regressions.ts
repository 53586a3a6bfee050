import { isTestFile } from "../graph/test-paths.js";
import { testFilesReaching } from "../graph/walk.js";
import { findChecks } from "../verify/checks.js";
import { compareReports } from "../verify/compare.js";
import { fileOf, titlesOf } from "../verify/names.js";
import type { Failure, Scope, TestReport } from "../verify/report.js";
import type { Suite } from "../verify/suite.js";
import type { ChangedFile } from "./change.js";
import { chooseGoal } from "./goal.js";
import type { Session } from "./session.js";

const MOST_COMPLAINTS = 12;

/** Takes the baseline of the whole suite, and chooses the goal from it. */
export async function takeBaseline(session: Session, suite: Suite, mayBeCached: boolean): Promise<TestReport> {
  const { graph, bench, task, store, stored } = session;
  const report = await bench.baseline(suite, { mayBeCached });
  const baseline = report.status === "passed" || report.status === "failed" ? report : undefined;
  store({ ...stored(), baseline, goal: chooseGoal(graph, task(), report, true).map(({ test }) => test) });
  return report;
}

/** Runs tests on the tree as it is, and compares. With no baseline stored, only `files` and what fails now are run without the change. */
export async function compareWithBefore(session: Session, suite: Suite, scope: Scope, files: string[] = []) {
  const tester = await session.bench.tester(suite);
  const against = ({ failures, status }: TestReport) => {
    const isNarrow =
      (status === "passed" || status === "failed") && failures.every(({ test }) => test !== suite.command);
    return session.before(
      suite,
      isNarrow ? [...new Set([...failures.map(({ test }) => fileOf(test)), ...files])] : undefined,
    );
  };
  const now = await tester.run(scope, { against });
  if (tester.doubtsCache() && session.stored()?.baseline?.cached) await takeBaseline(session, suite, false);
  const before = await against(now);
  const { fixed, broken } = compareReports(before, now);
  const failures = now.failures.filter(({ test }) => broken.includes(test));
  const gone = broken.filter((test) => test !== suite.command && !failures.some((failure) => failure.test === test));
  return { now, before, fixed, failures, gone };
}

/** The failures of the goal that are left. A file that loads at last gives way to those of its tests that fail. */
export function openFailures(goal: readonly Failure[], now: TestReport, fixed: readonly string[]): Failure[] {
  return goal.flatMap((old) => {
    if (fixed.includes(old.test)) return [];
    const heirs = now.failures.filter(
      ({ test }) => test === old.test || (titlesOf(old.test).length === 0 && fileOf(test) === old.test),
    );
    return heirs.length > 0
      ? heirs
      : { ...old, message: `This test was not seen to finish. Before, it failed with:\n${old.message}` };
  });
}

/** Runs the type checkers, builds and linters around these paths, up to the first that says something new. */
export async function runChecks({ tree, bench }: Session, paths: string[], haveTestsRun: boolean) {
  const [passed, unusable]: [string[], string[]] = [[], []];
  for (const check of findChecks(tree, paths).filter(({ isPartOfTests }) => !(isPartOfTests && haveTestsRun))) {
    const complaints = await bench.check(check);
    if (complaints?.length)
      return {
        passed,
        unusable,
        objection: [`\`${check.command}\` now fails:`, ...complaints.slice(0, MOST_COMPLAINTS)].join("\n"),
      };
    (complaints ? passed : unusable).push(check.command);
  }
  return { passed, unusable };
}

/** The test files that the graph says can reach the changed lines, or that have changed themselves. */
export function testFilesNear({ graph }: Session, files: ChangedFile[]): string[] {
  const ids = files.flatMap(({ path, added, role }) => {
    const symbols =
      added.length > 0 ? added.flatMap((line) => graph.symbolAt(path, line) ?? []) : graph.symbolsIn(path);
    return role === "prose" ? [] : symbols.map(({ id }) => id);
  });
  const changed = files.flatMap(({ path, after }) => (after && isTestFile(path) ? path : []));
  return [...new Set([...changed, ...testFilesReaching(graph, new Set(ids))])];
}
