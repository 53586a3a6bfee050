import type { Denial } from "../workspace/sandbox/denials.js";
import type { Tree } from "../workspace/tree.js";
import { type Check, type CheckReport, findChecks, namesPlaces, newComplaints, runCheck } from "./checks.js";
import { compareReports } from "./compare.js";
import { type Copy, openCopy } from "./copy.js";
import { fileOf } from "./names.js";
import { type Failure, hasVerdict, type Scope, type TestReport } from "./report.js";
import type { Suite } from "./suite.js";
import { createTester, type Tester, type TestOptions } from "./tester.js";

export type TestingEvent =
  | { type: "testing"; scope: TestReport["scope"] }
  /** `failing` names the first few. */
  | ({ type: "tests"; passed: number; failed: number; failing: string[] } & Pick<
      TestReport,
      "scope" | "status" | "seconds"
    >)
  | { type: "check"; command: string; passed: boolean }
  | { type: "notice"; text: string };

/** Files as they are to be for one run. Undefined bytes mean that there is no such file. */
export type Version = Parameters<Copy["lay"]>[0];

/** A run of tests on the tree as it is, against the same without the change. */
export interface Comparison {
  suite: Suite;
  now: TestReport;
  before: TestReport;
  fixed: string[];
  /** What newly fails, and the tests that passed and no longer run. */
  regressions: Failure[];
  gone: string[];
}

export interface WorkbenchOptions {
  timeoutSeconds: number;
  withoutCoverage?: boolean;
  signal?: AbortSignal;
  logFile(kind: string): string;
  emit(event: TestingEvent): void;
  /** Awaited before a command runs. */
  permit(command: string): Promise<void>;
  /** Tells the user what the sandbox refused the tests. True if it has been opened, so that they should run again. */
  onDenial?(denial: Denial): Promise<boolean>;
  /** Wraps each run of a command. */
  around<Result>(run: () => Promise<Result>): Promise<Result>;
  /** The files that have changed, as they were. */
  original(): Version;
  /** The whole of a suite without the change, if that is known; and a way to take it again if it proves out of date. */
  known(suite: Suite): TestReport | undefined;
  retake(suite: Suite): Promise<unknown>;
}

export type Workbench = ReturnType<typeof openWorkbench>;

const NOTHING_RAN: TestReport = { status: "passed", scope: "reachable", failures: [], passed: [], seconds: 0 };
const MOST_COMPLAINTS = 12;
const MOST_NAMED = 3;

/** Runs tests and checks on the tree as it is, and in a copy on other versions of it. The tree's files stay as they are. */
export function openWorkbench(tree: Tree, options: WorkbenchOptions) {
  const { timeoutSeconds, withoutCoverage, signal, logFile, emit, permit, original, known, around } = options;
  const onStart = (scope: Scope["kind"]) => emit({ type: "testing", scope });
  const denials = new Set<string>();
  const onDenial = async (denial: Denial) => {
    if (denials.has(denial.reason)) return false;
    denials.add(denial.reason);
    if (denial.grant && options.onDenial) return options.onDenial(denial);
    emit({ type: "notice", text: denial.reason });
    return false;
  };
  const shared = { timeoutSeconds, withoutCoverage, signal, logFile, onStart, onDenial, around };
  const testers = new Map<string, Tester>();
  const earlierTests = new Map<string, TestReport>();
  const earlierChecks = new Map<string, CheckReport>();
  let copy: Copy | undefined;

  function laid(version: Version): Copy {
    copy ??= openCopy(tree);
    copy.lay(version);
    return copy;
  }

  async function testerOn(version: Version, suite: Suite) {
    await permit(suite.command);
    return laid(version).tester(suite, { ...shared, logFile: (kind) => logFile(`${kind}-in-copy`) });
  }

  async function tester(suite: Suite): Promise<Tester> {
    await permit(suite.command);
    const made =
      testers.get(suite.command) ??
      createTester(tree, suite, {
        ...shared,
        onReport({ scope, status, seconds, passed, failures }) {
          const failing = failures.slice(0, MOST_NAMED).map(({ test }) => test);
          emit({ type: "tests", scope, status, seconds, passed: passed.length, failed: failures.length, failing });
        },
        onFlaky: (test) => emit({ type: "notice", text: `${test} is flaky, so it neither blocks nor counts.` }),
      });
    testers.set(suite.command, made);
    return made;
  }

  /** The tests in these files, or all of them, without the change. None are run twice. */
  async function before(suite: Suite, files?: string[]): Promise<TestReport> {
    const keyOf = (some?: string[]) => JSON.stringify([suite.command, some?.toSorted()]);
    const earlier = known(suite) ?? earlierTests.get(keyOf()) ?? earlierTests.get(keyOf(files));
    if (earlier || files?.length === 0) return earlier ?? NOTHING_RAN;
    const report = await (await testerOn(original(), suite)).run(
      files ? { kind: "reachable", files } : { kind: "suite" },
    );
    earlierTests.set(keyOf(report.scope === "suite" ? undefined : files), report);
    return report;
  }

  /** What a check says that it did not say without the change. Undefined if it works neither with nor without. */
  async function check({ command, writes }: Check, onTrial: Version): Promise<string[] | undefined> {
    await permit(command);
    const run = (cwd: string) =>
      around(() => runCheck(command, { cwd, timeoutSeconds, signal, logFile: logFile("check") }));
    const now = await run(writes ? laid([]).root : tree.root);
    const old =
      now.complaints.length > 0
        ? (earlierChecks.get(command) ?? (await run(laid([...onTrial, ...original()]).root)))
        : undefined;
    if (old) earlierChecks.set(command, old);
    const isUnusable = old !== undefined && old.complaints.length > 0 && !namesPlaces(old) && !namesPlaces(now);
    const complaints = isUnusable ? undefined : newComplaints(old, now);
    if (complaints) emit({ type: "check", command, passed: complaints.length === 0 });
    return complaints;
  }

  return {
    tester,
    before,
    runOn: async (version: Version, suite: Suite, scope: Scope, asked?: TestOptions) =>
      (await testerOn(version, suite)).run(scope, asked),

    /** The whole suite without the change, with its flaky failures set apart. */
    async baseline(suite: Suite, { mayBeCached }: { mayBeCached: boolean }): Promise<TestReport> {
      const version = original();
      if (version.length === 0) return (await tester(suite)).baseline({ mayBeCached });
      return (await testerOn(version, suite)).baseline({ mayBeCached: false });
    },

    /** Unless the whole baseline is known, only `files` and those that fail now are run without the change. */
    async compare(suite: Suite, scope: Scope, files: string[] = []): Promise<Comparison> {
      const against = async (report: TestReport) => {
        const failing = report.failures.map(({ test }) => fileOf(test));
        const isNarrow = hasVerdict(report) && !failing.includes(suite.command);
        if (!known(suite) && original().length === 0) return report;
        return before(suite, isNarrow ? [...new Set([...failing, ...files])] : undefined);
      };
      const own = await tester(suite);
      const now = await own.run(scope, { against });
      if (own.doubtsCache() && known(suite)?.cached) await options.retake(suite);
      const old = await against(now);
      const { fixed, broken } = compareReports(old, now);
      const unexplained = new Set(broken);
      const regressions = now.failures.filter(({ test }) => unexplained.delete(test));
      const gone = [...unexplained].filter((test) => test !== suite.command);
      return { suite, now, before: old, fixed, regressions, gone };
    },

    /**
     * Runs the type checkers, builds and linters around these paths, up to the first that says something new.
     * `onTrial` has files as they were before an edit that is not yet part of the change.
     */
    async checks(paths: string[], { haveTestsRun = false, onTrial = [] as Version } = {}) {
      const [passed, unusable]: [string[], CheckReport[]] = [[], []];
      for (const one of findChecks(tree, paths).filter(({ isPartOfTests }) => !(isPartOfTests && haveTestsRun))) {
        const complaints = (await check(one, onTrial))?.slice(0, MOST_COMPLAINTS);
        if (complaints?.length)
          return { passed, unusable, news: `\`${one.command}\` now fails:\n${complaints.join("\n")}` };
        if (complaints) passed.push(one.command);
        else unusable.push(earlierChecks.get(one.command) as CheckReport);
      }
      return { passed, unusable };
    },

    close: () => copy?.remove(),
  };
}
