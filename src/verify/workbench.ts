import type { Tree } from "../workspace/tree.js";
import { type Check, type CheckReport, namesPlaces, newComplaints, runCheck } from "./checks.js";
import { type Copy, openCopy } from "./copy.js";
import type { Scope, TestReport } from "./report.js";
import type { Suite } from "./suite.js";
import { createTester, type Tester, type TestOptions } from "./tester.js";

export type TestingEvent =
  | { type: "testing"; scope: TestReport["scope"] }
  | ({ type: "tests"; passed: number; failed: number } & Pick<TestReport, "scope" | "status" | "seconds">)
  | { type: "check"; command: string; passed: boolean }
  | { type: "notice"; text: string };

/** Files as they are to be for one run. Undefined bytes mean that there is no such file. */
export type Version = Parameters<Copy["lay"]>[0];

export interface WorkbenchOptions {
  timeoutSeconds: number;
  withoutCoverage?: boolean;
  signal?: AbortSignal;
  logFile(kind: string): string;
  emit(event: TestingEvent): void;
  /** Awaited before a command first runs. */
  permit(command: string): Promise<void>;
  /** The files that have changed, as they were. */
  original(): Version;
}

export type Workbench = ReturnType<typeof openWorkbench>;

const NOTHING_RAN: TestReport = { status: "passed", scope: "reachable", failures: [], passed: [], seconds: 0 };

/** Runs tests and checks on the tree as it is, and in a copy on other versions of it. The tree's files stay as they are. */
export function openWorkbench(tree: Tree, options: WorkbenchOptions) {
  const { timeoutSeconds, withoutCoverage, signal, logFile, emit, permit, original } = options;
  const quiet = {
    timeoutSeconds,
    withoutCoverage,
    signal,
    logFile,
    onStart: (scope: Scope["kind"]) => emit({ type: "testing", scope }),
  };
  const testers = new Map<string, Tester>();
  const earlierTests = new Map<string, TestReport>();
  const earlierChecks = new Map<string, CheckReport>();
  let copy: Copy | undefined;

  const laid = (version: Version) => {
    copy ??= openCopy(tree);
    copy.lay(version);
    return copy;
  };
  const inCopy = (suite: Suite, version: Version) =>
    laid(version).tester(suite, { ...quiet, logFile: (kind) => logFile(`${kind}-in-copy`) });

  async function tester(suite: Suite): Promise<Tester> {
    await permit(suite.command);
    const made =
      testers.get(suite.command) ??
      createTester(tree, suite, {
        ...quiet,
        onReport: ({ scope, status, seconds, passed, failures }) =>
          emit({ type: "tests", scope, status, seconds, passed: passed.length, failed: failures.length }),
        onFlaky: (test) => emit({ type: "notice", text: `${test} is flaky, so it neither blocks nor counts.` }),
      });
    testers.set(suite.command, made);
    return made;
  }

  return {
    tester,

    /** The whole suite without the change, with its flaky failures set apart. */
    async baseline(suite: Suite, { mayBeCached }: { mayBeCached: boolean }): Promise<TestReport> {
      const [own, version] = [await tester(suite), original()];
      return version.length === 0
        ? own.baseline({ mayBeCached })
        : inCopy(suite, version).baseline({ mayBeCached: false });
    },

    /** The tests in these files, or all of them, without the change. None are run twice. */
    async before(suite: Suite, files?: string[]): Promise<TestReport> {
      if (files?.length === 0) return NOTHING_RAN;
      const keyOf = (some?: string[]) => JSON.stringify([suite.command, some?.toSorted()]);
      const known = earlierTests.get(keyOf()) ?? earlierTests.get(keyOf(files));
      if (known) return known;
      await permit(suite.command);
      const report = await inCopy(suite, original()).run(files ? { kind: "reachable", files } : { kind: "suite" });
      earlierTests.set(keyOf(report.scope === "suite" ? undefined : files), report);
      return report;
    },

    async runOn(version: Version, suite: Suite, scope: Scope, asked?: TestOptions): Promise<TestReport> {
      await permit(suite.command);
      return inCopy(suite, version).run(scope, asked);
    },

    /** What a check says that it did not say without the change. Undefined if it works neither with nor without. */
    async check({ command, writes }: Check): Promise<string[] | undefined> {
      await permit(command);
      const run = (cwd: string) => runCheck(command, { cwd, timeoutSeconds, signal, logFile: logFile("check") });
      const now = await run(writes ? laid([]).root : tree.root);
      const fails = now.complaints.length > 0;
      const before = fails ? (earlierChecks.get(command) ?? (await run(laid(original()).root))) : undefined;
      if (before) earlierChecks.set(command, before);
      const isBroken =
        before !== undefined && before.complaints.length > 0 && !namesPlaces(before) && !namesPlaces(now);
      const complaints = isBroken ? undefined : newComplaints(before, now);
      emit({ type: "check", command, passed: complaints?.length === 0 });
      return complaints;
    },

    close: () => copy?.remove(),
  };
}
