import { KeyholeError } from "../errors.js";
import type { Denial } from "../workspace/sandbox/denials.js";
import type { Tree } from "../workspace/tree.js";
import { cachedBaseline, storeBaseline } from "./baseline-cache.js";
import { compareReports } from "./compare.js";
import { recheckBaseline, recheckBroken, setApart } from "./flaky.js";
import { type Failure, hasVerdict, type Scope, type TestReport, type Trace } from "./report.js";
import { runTests } from "./run.js";
import type { Suite } from "./suite.js";
import { traceAround, traceOnly, traceTests } from "./trace.js";

export interface TestOptions {
  bail?: boolean;
  timeoutSeconds?: number;
  /**
   * The tests before the edit, or a way to get them once this run's failures are known. A test that newly fails is
   * run again, and set apart if it proves flaky.
   */
  against?: TestReport | ((now: TestReport) => Promise<TestReport>);
  /** For one of hundreds of candidates: rerun nothing unless it fixes a test. */
  onlyIfItFixes?: boolean;
}

/** A tree's tests, with a log for every run of them. */
export interface Tester {
  command: string;
  /** Always really runs them. */
  run(scope: Scope, options?: TestOptions): Promise<TestReport>;
  /** The whole suite before an edit, with its flaky failures set apart. */
  baseline(options: { mayBeCached: boolean }): Promise<TestReport>;
  /** A test has been seen broken against a cached baseline, which may be out of date and not the edit at fault. */
  doubtsCache(): boolean;
  /** What these failures, and the passing tests around them, execute. */
  trace(failures: readonly Failure[]): Promise<Trace[]>;
  /** What these tests execute, however they end: alone, or with a sample of the tests around them. */
  traceOnly(tests: string[]): Promise<Trace[]>;
  traceAround(tests: string[]): Promise<Trace[]>;
}

export interface TesterOptions {
  timeoutSeconds: number;
  logFile(kind: Scope["kind"] | "trace"): string;
  /** Failures are not traced. */
  withoutCoverage?: boolean;
  /** Results are not put in the baseline cache. */
  withoutCache?: boolean;
  env?: NodeJS.ProcessEnv;
  /** Wraps each run of a command. */
  around?<Result>(run: () => Promise<Result>): Promise<Result>;
  /** The sandbox is why tests failed. True runs them again. */
  onDenial?(denial: Denial): Promise<boolean>;
  onStart?(scope: Scope["kind"]): void;
  onReport?(report: TestReport): void;
  /** Called once for each test. */
  onFlaky?(test: string): void;
  signal?: AbortSignal;
}

export function createTester(tree: Tree, suite: Suite, options: TesterOptions): Tester {
  const { timeoutSeconds: limit, logFile, onStart, onReport, onFlaky, signal, env } = options;
  const announced = new Set<string>();
  let isCacheInDoubt = false;

  const { around = (run) => run() } = options;

  const once = async (scope: Scope, asked: TestOptions = {}): Promise<TestReport> => {
    onStart?.(scope.kind);
    const timeoutSeconds = Math.min(asked.timeoutSeconds ?? limit, limit);
    const terms = { scope, bail: asked.bail, signal, env, timeoutSeconds, logFile: logFile(scope.kind) };
    const report = await around(() => runTests(tree, suite, terms));
    return report.denial && (await options.onDenial?.(report.denial)) ? once(scope, asked) : report;
  };
  const whole = async (asked?: TestOptions) => {
    const report = await once({ kind: "suite" }, asked);
    if (!options.withoutCache) storeBaseline(tree, suite.command, report);
    return report;
  };
  const announce = (report: TestReport) => {
    for (const test of report.flaky ?? []) {
      if (!announced.has(test)) onFlaky?.(test);
      announced.add(test);
    }
    onReport?.(report);
    return report;
  };
  const tracing = () => ({ signal, env, timeoutSeconds: limit, logFile: logFile("trace") });

  return {
    command: suite.command,
    async run(scope, options = {}) {
      const { onlyIfItFixes, timeoutSeconds } = options;
      const first = await (scope.kind === "suite" ? whole(options) : once(scope, options));
      const against = typeof options.against === "function" ? await options.against(first) : options.against;
      if (!against) return announce(first);
      const seen = setApart(first, against.flaky ?? []);
      if (onlyIfItFixes && compareReports(against, seen).fixed.length === 0) return announce(seen);
      const report = await recheckBroken(against, seen, scope, (again) => once(again, { timeoutSeconds }));
      isCacheInDoubt ||=
        against.cached === true && (!hasVerdict(report) || compareReports(against, report).broken.length > 0);
      return announce(report);
    },
    async baseline({ mayBeCached }) {
      const cached = mayBeCached ? await cachedBaseline(tree, suite.command, once) : undefined;
      return announce(await recheckBaseline(cached ?? (await whole()), once));
    },
    doubtsCache: () => isCacheInDoubt,
    async trace(failures) {
      if (failures.length === 0 || options.withoutCoverage) return [];
      return around(() => traceTests(tree, suite, { ...tracing(), failing: failures.map(({ test }) => test) }));
    },
    traceOnly: (tests) => around(() => traceOnly(tree, suite, tests, tracing())),
    traceAround: async (tests) =>
      options.withoutCoverage ? [] : around(() => traceAround(tree, suite, tests, tracing())),
  };
}

/** The error for a suite that gave no verdict; undefined if it gave one. */
export function unusableSuite({ command }: Tester, report: TestReport): KeyholeError | undefined {
  if (hasVerdict(report)) return undefined;
  return new KeyholeError("input", report.problem ?? `\`${command}\` gave no result. Name another with --test.`);
}
