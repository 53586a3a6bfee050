import { compareReports } from "./compare.js";
import { fileOf, groupsOf, isBuildError } from "./names.js";
import { type Failure, hasVerdict, type Scope, type TestReport } from "./report.js";
import type { Comparison, Version, Workbench } from "./workbench.js";

/** A test that fails without a change. With `isBlocked` it did not get to run: its file did not load, or build. */
export type Witness = Failure & { isBlocked?: boolean };

/**
 * Which of these tests pass on one version of the files, and how each of those fails on the other. Both runs are made
 * in one copy of the tree, the pass first, so a test that fails in any copy, or has recovered by itself, is not among them.
 */
export async function failWithout(
  bench: Workbench,
  { suite, before }: Comparison,
  tests: string[],
  versions: { with: Version; without: Version },
) {
  const control = await bench.runOn(versions.with, suite, { kind: "failing", tests });
  const passing = tests.filter(passesIn(control, before));
  if (passing.length === 0) return { passing, witnesses: [] };
  // Without the change the code may loop for ever. That counts as failing, so a busy machine must not look like it.
  const timeoutSeconds = 45 + 10 * control.seconds;
  const report = await bench.runOn(versions.without, suite, { kind: "failing", tests: passing }, { timeoutSeconds });
  return { passing, witnesses: passing.flatMap((test) => failureOf(test, report) ?? []) };
}

/** The tests that pass on the tree as it is, in a copy too, and not on this version of its files. */
export async function failOnlyOn(
  bench: Workbench,
  { suite, before, now, fixed }: Comparison,
  version: Version,
): Promise<string[]> {
  const other = await bench.runOn(version, suite, { kind: "suite" });
  const [passedBefore, passedNow, passes] = [new Set(before.passed), new Set(now.passed), passesIn(other, before)];
  const failing = other.failures.flatMap(({ test }) => (passedBefore.has(test) && passedNow.has(test) ? test : []));
  const tests = [...fixed.filter((test) => !passes(test)), ...failing];
  if (tests.length === 0) return [];
  const control = await bench.runOn([], suite, { kind: "failing", tests });
  return tests.filter(passesIn(control, before));
}

/** The tests in these files that pass, and did not exist before. `before` has run those of the files that it had. */
export async function newTests(
  bench: Workbench,
  { suite, before, now }: Comparison,
  files: string[],
): Promise<string[]> {
  const inFiles = now.passed.filter((test) => files.includes(fileOf(test)));
  const scope: Scope = { kind: "reachable", files };
  // Some runners do not name a test by its file, and only running the file tells which tests are in it.
  const isByFile = files.every((path) => inFiles.some((test) => fileOf(test) === path));
  const ran = isByFile ? undefined : await (await bench.tester(suite)).run(scope);
  const earlier = ran?.scope === "suite" && before.scope !== "suite" ? await bench.before(suite) : before;
  const failed = new Set([...earlier.failures.map(({ test }) => test), ...(earlier.flaky ?? [])]);
  const known = new Set([...earlier.passed, ...failed, suite.command]);
  return (ran?.passed ?? inFiles).filter(
    (test) => !known.has(test) && !groupsOf(test).some((group) => failed.has(group)),
  );
}

/** Whether a test, or a group of tests that failed before, is seen to pass in a report. */
function passesIn(report: TestReport, before: TestReport): (test: string) => boolean {
  const passing = new Set([...report.passed, ...compareReports(before, report).fixed]);
  return (test) => passing.has(test);
}

function failureOf(test: string, report: TestReport): Witness | undefined {
  const { failures, passed, command, status } = report;
  const own = failures.find((one) => one.test === test);
  if (own || passed.includes(test)) return own;
  if (status === "timeout") return { test, message: "It did not finish.", frames: [] };
  const blocker = failures.find(
    (one) => groupsOf(test).includes(one.test) || isBuildError(one.test) || one.test === command,
  );
  return blocker && hasVerdict(report) ? { ...blocker, test, isBlocked: true } : undefined;
}
