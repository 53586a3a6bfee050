import type { Tree } from "../workspace/tree.js";
import { judge } from "./judge.js";
import { type LaunchOptions, launch } from "./launch.js";
import { fileOf, groupsOf } from "./names.js";
import type { Scope, TestReport } from "./report.js";
import type { Request } from "./runner.js";
import type { Suite } from "./suite.js";

export interface RunOptions extends LaunchOptions {
  scope: Scope;
  /** Stop at the first failure, where the runner can. */
  bail?: boolean;
}

/** Runs the tests in scope. Where the scope cannot be honoured or holds no test, the whole suite runs instead. */
export async function runTests(tree: Tree, suite: Suite, options: RunOptions): Promise<TestReport> {
  const { scope, bail, timeoutSeconds } = options;
  const started = performance.now();
  const request = narrow(suite, scope);
  const launched = request && (await launch(tree, suite, { ...request, bail }, options));
  const verdict = launched && judge(tree, suite, launched, { inScope: scopeTest(scope), timeoutSeconds });
  const report =
    verdict && (verdict.status !== "error" || scope.kind === "suite")
      ? { ...verdict, scope: scope.kind }
      : // A bail could stop at some failure other than those that were asked about.
        await runTests(tree, suite, { ...options, scope: { kind: "suite" }, bail: false });
  return {
    ...report,
    ...(bail && report.scope === scope.kind && report.status === "failed" && { bailed: true }),
    command: suite.command,
    seconds: (performance.now() - started) / 1000,
  };
}

function narrow(suite: Suite, scope: Scope): Request | undefined {
  switch (scope.kind) {
    case "suite":
      return {};
    case "reachable":
      return scope.files.length > 0 ? { files: scope.files } : undefined;
    case "failing": {
      const { tests } = scope;
      const needsAll = tests.some((test) => test === suite.command || /(^|\/)conftest\.py$/.test(test));
      return needsAll || tests.length === 0 ? undefined : { tests, files: [...new Set(tests.map(fileOf))] };
    }
  }
}

/** Some runners narrow no finer than a file. What else they run is left out of the report. */
function scopeTest(scope: Scope): (test: string) => boolean {
  if (scope.kind !== "failing") return () => true;
  const wanted = new Set(scope.tests);
  const around = new Set(scope.tests.flatMap(groupsOf));
  return (test) => wanted.has(test) || around.has(test) || groupsOf(test).some((group) => wanted.has(group));
}
