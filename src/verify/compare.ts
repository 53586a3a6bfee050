import { groupsOf } from "./names.js";
import type { TestReport } from "./report.js";

export interface Comparison {
  fixed: string[];
  broken: string[];
  stillFailing: string[];
}

/**
 * Compares by name, because fewer failures can mean that fewer tests ran. The tests of a file that failed to load
 * count as having failed: the file is fixed once they all pass, and until then each is judged by itself.
 */
export function compareReports(baseline: TestReport, now: TestReport): Comparison {
  const failedBefore = new Set(baseline.failures.map(({ test }) => test));
  const passedBefore = new Set(baseline.passed);
  const failing = new Set(now.failures.map(({ test }) => test));
  const passing = new Set(now.passed);
  const ranAll = now.scope === "suite" && (now.status === "passed" || now.status === "failed") && !now.bailed;

  /** The earlier failure that kept a test from running, if there was one. */
  const blockerOf = (test: string) => {
    if (failedBefore.has(test) || passedBefore.has(test)) return undefined;
    const groups =
      now.command !== undefined && passedBefore.size === 0 ? [...groupsOf(test), now.command] : groupsOf(test);
    return groups.find((group) => failedBefore.has(group));
  };
  const unfinished = new Set([...failing, ...[...failing].map(blockerOf)]);
  const seenToPass = new Set([...passing, ...now.passed.map(blockerOf)]);
  if (ranAll) for (const test of passedUnnamed(baseline, now, unfinished)) seenToPass.add(test);

  const fixed = [...failedBefore].filter((test) => seenToPass.has(test) && !unfinished.has(test));
  const freed = now.passed.filter((test) => {
    const blocker = blockerOf(test);
    return blocker !== undefined && unfinished.has(blocker);
  });
  const hadFailed = (test: string) => failedBefore.has(test) || blockerOf(test) !== undefined;
  const isGone = (test: string) => ranAll && !seenToPass.has(test) && !unfinished.has(test);
  return {
    fixed: [...fixed, ...freed],
    broken: [...[...failing].filter((test) => !hadFailed(test)), ...baseline.passed.filter(isGone)],
    stillFailing: [...[...failing].filter(hadFailed), ...[...failedBefore].filter(isGone)],
  };
}

/** Some output names only the failures. Then a pass shows in the count of passes or, with no count, in the exit code. */
function passedUnnamed(baseline: TestReport, now: TestReport, unfinished: Set<string | undefined>): string[] {
  const command = now.status === "passed" && now.command !== undefined ? [now.command] : [];
  if (now.passed.some((test) => test !== now.command)) return command;
  const gone = baseline.failures.map(({ test }) => test).filter((test) => !unfinished.has(test));
  const counted = now.passCount !== undefined;
  const proven = counted ? (now.passCount ?? 0) - (baseline.passCount ?? 0) >= gone.length : now.status === "passed";
  return proven ? gone : [];
}
