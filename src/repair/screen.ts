import { isTestPath } from "../graph/test-paths.js";
import type { Standing } from "../proof/gate.js";
import { testFilesOf } from "../proof/goal.js";
import { compareReports } from "../verify/compare.js";
import { groupsOf } from "../verify/names.js";
import type { Failure, Scope, TestReport } from "../verify/report.js";
import type { Try } from "./steps.js";

/** `merit` orders the candidates of a round: below 1 for one that is no good, then by the tests that it fixes. */
export type Screening = Required<Pick<Try, "outcome" | "reason" | "merit" | "scope" | "fixed" | "failures">>;

/** A cheap candidate often loops forever; one that is right takes about as long as the suite did. */
export const cheapDeadline = ({ seconds }: TestReport) => 3 + 3 * seconds;

/**
 * Tests the edit that is in the tree, in ever wider scopes, and stops at the first that counts against it. This only
 * weeds candidates out: the gate judges the one that is left. `settle` takes a partial fix.
 */
export async function screen(
  { tester, tests: before, open }: Standing,
  { reachable, cheap, settle }: { reachable(): string[]; cheap: boolean; settle: boolean },
): Promise<Screening> {
  const fixed = new Set<string>();
  const failures = new Map<string, Failure>();
  const isWhole = () => open.every(({ test }) => fixed.has(test));
  let last: TestReport | undefined;
  const verdict = (outcome: Screening["outcome"], reason: string, broken: string[] = []): Screening => ({
    outcome,
    reason,
    merit: outcome === "reverted" ? fixed.size / (fixed.size + broken.length + 1) : 1 + fixed.size,
    scope: last?.scope ?? "failing",
    fixed: [...fixed],
    failures: [...failures.values()].sort((a, b) => +broken.includes(b.test) - +broken.includes(a.test)),
  });

  /** Returns a verdict if this scope counts against the edit. */
  const test = async (scope: Scope): Promise<Screening | undefined> => {
    if (last?.scope === "suite") return undefined;
    const haste = cheap ? { bail: scope.kind === "failing", timeoutSeconds: cheapDeadline(before) } : {};
    const report = await tester.run(scope, { ...haste, against: before, onlyIfItFixes: cheap });
    // The files that the graph names may hold no test that this suite runs.
    if (report.status === "error" && report.scope === "reachable") return undefined;
    last = report;
    for (const failure of report.failures) failures.set(failure.test, failure);
    if (report.status === "timeout") return verdict("reverted", "the tests did not end");
    if (report.status === "error") return verdict("reverted", "the tests no longer run");

    const comparison = compareReports(before, report);
    for (const name of comparison.fixed) fixed.add(name);
    for (const name of comparison.stillFailing) fixed.delete(name);
    const { broken } = comparison;
    if (broken.length > 0) return verdict("reverted", `it breaks ${broken[0]}`, broken);
    const isBetter = (old: Failure) =>
      fixed.has(old.test) || [...failures.values()].some((now) => getsFurther(old, now, cheap));
    const helps = open.length === 0 || open.some(isBetter);
    return helps ? undefined : verdict("reverted", "the test still fails");
  };

  const failing = open.length > 0 ? await test({ kind: "failing", tests: open.map(({ test }) => test) }) : undefined;
  if (failing) return failing;
  const files = [...new Set([...testFilesOf(open), ...reachable()])];
  const nearby = files.length > 0 ? await test({ kind: "reachable", files }) : undefined;
  if (nearby) return nearby;

  const disturbed = cheap ? before.failures.find((old) => failsAnotherWay(old, failures.get(old.test))) : undefined;
  if (disturbed) return verdict("reverted", `it makes ${disturbed.test} fail in another way`);
  const isPartial = !isWhole() || last?.status === "failed";
  if (cheap && !settle && isPartial) return verdict("reserved", "some tests still fail");
  if (!isWhole())
    return verdict("kept", fixed.size > 0 ? "some of the failing tests pass" : "a failing test gets further");
  return (await test({ kind: "suite" })) ?? verdict("kept", open.length > 0 ? "the tests pass" : "no test breaks");
}

/**
 * One test can meet several faults, and mending the first only brings on the second: its file loads now, or it fails
 * on a later line. Among hundreds of cheap candidates, some would manage the latter by luck.
 */
function getsFurther(old: Failure, now: Failure, cheap: boolean): boolean {
  if (groupsOf(now.test).includes(old.test)) return true;
  const [from, to] = [old, now].map(({ frames }) => frames.find(({ path }) => isTestPath(path)));
  return !cheap && now.test === old.test && from !== undefined && to?.path === from.path && to.line > from.line;
}

/** Messages hold addresses and an edit shifts lines, so this goes by the kind of error and the files that it passed. */
function failsAnotherWay(old: Failure, now: Failure | undefined): boolean {
  const way = ({ message, frames }: Failure) => [/^\w*/.exec(message), frames.map(({ path }) => path)].join();
  return now !== undefined && way(now) !== way(old);
}
