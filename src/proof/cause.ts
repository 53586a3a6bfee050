import { isTestFile } from "../graph/test-paths.js";
import { compareReports } from "../verify/compare.js";
import { fileOf, groupsOf, isBuildError } from "../verify/names.js";
import { type Failure, hasVerdict, type Scope, type TestReport } from "../verify/report.js";
import type { Suite } from "../verify/suite.js";
import { testPartOf } from "../verify/test-inputs.js";
import { type ChangedFile, withOnly } from "./change.js";
import type { Session } from "./session.js";

// A test proves a change if it passes with the change to the source, and fails without it. Both runs are made in one
// copy of the tree, the pass first: a test that fails only in a copy, or that has recovered by itself, proves nothing.

export interface Cause {
  /** The tests that pass with the source change, and how each fails without it. */
  proven: Failure[];
  /** The tests that pass only because tests, or what they expect, have changed. */
  propped?: string[];
  /** The tests did not pass in the copy, so the question is open. */
  isUntestable?: boolean;
}

const versionWith = (kept: "source" | "tests", files: ChangedFile[]) =>
  files.map((file) => ({ path: file.path, bytes: withOnly(kept, file) }));
const original = (files: ChangedFile[]) => files.map(({ path, before }) => ({ path, bytes: before }));
/** Without the change the code may loop for ever. */
const deadlineAfter = ({ seconds }: TestReport) => ({ timeoutSeconds: 20 + 5 * seconds });

/** Tests that failed before are run as they were. `isWide` runs the rest too, to see what altered tests may hide. */
export async function causeOfFixes(
  { bench }: Session,
  suite: Suite,
  files: ChangedFile[],
  before: TestReport,
  tests: string[],
  isWide: boolean,
): Promise<Cause> {
  const scope: Scope = { kind: "failing", tests };
  const passesIn = (report: TestReport) => compareReports(before, report).fixed.filter((test) => tests.includes(test));
  const control = await bench.runOn(versionWith("source", files), suite, isWide ? { kind: "suite" } : scope);
  const passing = passesIn(control);
  const unmet = [
    ...tests.filter((test) => !passing.includes(test)),
    ...compareReports(before, control).broken.filter((test) => before.passed.includes(test)),
  ];
  if (unmet.length > 0) {
    const whole = await bench.runOn([], suite, { kind: "failing", tests: unmet });
    const stillFail = (test: string) =>
      whole.failures.some((one) => one.test === test) || (tests.includes(test) && !passesIn(whole).includes(test));
    const propped = unmet.filter((test) => !stillFail(test));
    if (propped.length > 0) return { proven: [], propped };
    if (passing.length === 0) return { proven: [], isUntestable: true };
  }
  const without = await bench.runOn(
    original(files),
    suite,
    { kind: "failing", tests: passing },
    deadlineAfter(control),
  );
  return { proven: failuresOf(passing, without) };
}

/** The changed files that a runner would collect tests from. */
export function testFilesIn(files: ChangedFile[]): ChangedFile[] {
  return files.filter(
    ({ path, old, text }) =>
      isTestFile(path) || (path.endsWith(".rs") && testPartOf(path, old).join() !== testPartOf(path, text).join()),
  );
}

/** The passing tests that did not exist before. `before` has run the test files that changed. */
export async function newTests(
  session: Session,
  suite: Suite,
  files: ChangedFile[],
  before: TestReport,
  now: TestReport,
): Promise<string[]> {
  const paths = testFilesIn(files).flatMap(({ path, after }) => (after ? path : []));
  if (paths.length === 0) return [];
  const isByFile = paths.every((path) => now.passed.some((test) => fileOf(test) === path));
  // Some runners do not name a test by its file, and only running the file tells which tests are in it.
  const { passed, scope } = isByFile
    ? { passed: now.passed.filter((test) => paths.includes(fileOf(test))), scope: "reachable" }
    : await (await session.bench.tester(suite)).run({ kind: "reachable", files: paths });
  const earlier = scope === "suite" && before.scope !== "suite" ? await session.before(suite) : before;
  const known = new Set([...earlier.passed, ...earlier.failures.map(({ test }) => test), ...(earlier.flaky ?? [])]);
  const wasHidden = (test: string) =>
    groupsOf(test).some((group) => known.has(group)) &&
    !files.some(({ path, before }) => !before && path === fileOf(test));
  return passed.filter((test) => !known.has(test) && !wasHidden(test) && test !== suite.command);
}

export async function causeOfNewTests(
  { bench }: Session,
  suite: Suite,
  files: ChangedFile[],
  tests: string[],
): Promise<Cause> {
  const scope: Scope = { kind: "failing", tests };
  const control = await bench.runOn([], suite, scope);
  const passing = tests.filter((test) => control.passed.includes(test));
  if (passing.length === 0) return { proven: [], isUntestable: true };
  return {
    proven: failuresOf(passing, await bench.runOn(versionWith("tests", files), suite, scope, deadlineAfter(control))),
  };
}

/** How each of these tests fails: by itself, or because its file does not load or the code does not build. */
function failuresOf(tests: string[], report: TestReport): Failure[] {
  const { failures, passed, command, status } = report;
  return tests.flatMap((test) => {
    const own = failures.find((one) => one.test === test);
    const blocker = failures.find(
      (one) => groupsOf(test).includes(one.test) || isBuildError(one.test) || one.test === command,
    );
    const hang = status === "timeout" ? { message: "It did not finish.", frames: [] } : undefined;
    const failure = own ?? (blocker && { ...blocker, message: `Cannot load: ${blocker.message}` }) ?? hang;
    return failure && !passed.includes(test) && (hasVerdict(report) || hang) ? { ...failure, test } : [];
  });
}
