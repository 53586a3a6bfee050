import { fileOf, groupsOf, isBuildError } from "./names.js";
import { type Failure, hasVerdict, type TestReport } from "./report.js";

export interface Comparison {
  fixed: string[];
  broken: string[];
  stillFailing: string[];
}

/** Stands for all of a baseline's build errors, since there is no telling which of them kept a test from running. */
const THE_BUILD = "\0build";

/**
 * Compares by name, because fewer failures can mean that fewer tests ran. The tests of a file that failed to load
 * count as having failed: the file is fixed once they all pass, and until then each is judged by itself.
 * A test that either report calls flaky is left out.
 */
export function compareReports(baseline: TestReport, now: TestReport): Comparison {
  const flaky = new Set([...(baseline.flaky ?? []), ...(now.flaky ?? [])]);
  const steady = (tests: string[]) => tests.filter((test) => !flaky.has(test));
  const failedBefore = new Set(steady(baseline.failures.map(({ test }) => test)));
  const passedBefore = new Set(baseline.passed);
  const failing = new Set(steady(now.failures.map(({ test }) => test)));
  const passing = new Set(steady(now.passed));
  const ranAll = now.scope === "suite" && hasVerdict(now) && !now.bailed;
  const buildErrors = [...failedBefore].filter(isBuildError);
  const filesThatRan = new Set([...passedBefore, ...failedBefore].filter((test) => !isBuildError(test)).map(fileOf));

  /** The earlier failure that kept a test from running, if there was one. */
  const blockerOf = (test: string) => {
    if (failedBefore.has(test) || passedBefore.has(test)) return undefined;
    const groups =
      now.command !== undefined && passedBefore.size === 0 ? [...groupsOf(test), now.command] : groupsOf(test);
    const wasUnbuilt = buildErrors.length > 0 && !isBuildError(test) && !filesThatRan.has(fileOf(test));
    return groups.find((group) => failedBefore.has(group)) ?? (wasUnbuilt ? THE_BUILD : undefined);
  };
  const unfinished = new Set([...failing, ...[...failing].map(blockerOf)]);
  const seenToPass = new Set([...passing, ...[...passing].map(blockerOf)]);
  if (ranAll) for (const test of passedUnnamed(baseline, now, unfinished)) seenToPass.add(test);
  for (const test of failedBefore) if (now.passedWhole?.includes(fileOf(test))) seenToPass.add(test);
  // One error can hide others, as a syntax error hides type errors. So an error is mended only if none takes its place.
  const isHidden =
    unfinished.has(THE_BUILD) || [...failing].some((test) => isBuildError(test) && !failedBefore.has(test));
  for (const error of buildErrors) {
    if (ranAll && !isHidden) seenToPass.add(error);
    else seenToPass.delete(error);
  }

  const fixed = [...failedBefore].filter((test) => seenToPass.has(test) && !unfinished.has(test));
  const freed = [...passing].filter((test) => {
    const blocker = blockerOf(test);
    return blocker !== undefined && unfinished.has(blocker);
  });
  const hadFailed = (test: string) => failedBefore.has(test) || blockerOf(test) !== undefined;
  const isGone = (test: string) => ranAll && !seenToPass.has(test) && !unfinished.has(test);
  return {
    fixed: [...fixed, ...freed],
    broken: [...[...failing].filter((test) => !hadFailed(test)), ...steady(baseline.passed).filter(isGone)],
    stillFailing: [...[...failing].filter(hadFailed), ...[...failedBefore].filter(isGone)],
  };
}

/** Some output names only the failures. Then a pass shows in the count of passes or, with no count, in the exit code. */
function passedUnnamed(baseline: TestReport, now: TestReport, unfinished: Set<string | undefined>): string[] {
  const command = now.status === "passed" && now.command !== undefined ? [now.command] : [];
  if (now.passed.some((test) => test !== now.command)) return command;
  const gone = baseline.failures
    .map(({ test }) => test)
    .filter((test) => !unfinished.has(test) && !isBuildError(test) && !now.flaky?.includes(test));
  const counted = now.passCount !== undefined;
  const proven = counted ? (now.passCount ?? 0) - (baseline.passCount ?? 0) >= gone.length : now.status === "passed";
  return proven ? gone : [];
}

/** What is left of some earlier failures. A file that loads at last gives way to those of its tests that fail. */
export function failuresLeft(
  earlier: readonly Failure[],
  now: Pick<TestReport, "failures">,
  fixed: readonly string[],
): Failure[] {
  const [mended, byGroup] = [new Set(fixed), new Map(earlier.map(({ test }): [string, Failure[]] => [test, []]))];
  for (const failure of now.failures)
    for (const name of new Set([failure.test, ...groupsOf(failure.test)])) byGroup.get(name)?.push(failure);
  return earlier.flatMap((old) => {
    if (mended.has(old.test)) return [];
    const heirs = byGroup.get(old.test) ?? [];
    return heirs.length > 0
      ? heirs
      : { ...old, message: `It was not seen to finish. Before, it failed with:\n${old.message}` };
  });
}

/** A whole suite's report, brought up to date by what a narrower run has fixed and has seen to fail. */
export function updated(report: TestReport, fixed: readonly string[], seen: readonly Failure[]): TestReport {
  const outdated = new Set([...fixed, ...seen.flatMap(({ test }) => [test, ...groupsOf(test)])]);
  const failures = [...seen, ...report.failures.filter(({ test }) => !outdated.has(test))];
  return { ...report, failures, passed: [...report.passed, ...fixed] };
}
