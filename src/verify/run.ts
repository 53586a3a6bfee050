import { type Denial, explainDenial } from "../workspace/sandbox/denials.js";
import type { Tree } from "../workspace/tree.js";
import { judge, type Verdict } from "./judge.js";
import { type LaunchOptions, launch } from "./launch.js";
import { fileOf, groupsOf, isBuildError } from "./names.js";
import { type RunOne, runParts } from "./parts.js";
import type { Scope, TestReport } from "./report.js";
import type { Request } from "./runner.js";
import type { Suite } from "./suite.js";

export interface RunOptions extends LaunchOptions {
  scope: Scope;
  /** Stop at the first failure, where the runner can. */
  bail?: boolean;
}

/** Runs the tests in scope. Where a narrow scope cannot be honoured or settles nothing, the whole suite runs instead. */
export async function runTests(tree: Tree, suite: Suite, options: RunOptions): Promise<TestReport> {
  const { scope, bail } = options;
  const started = performance.now();
  const request = narrow(suite, scope);
  const inScope = scopeTest(scope);
  let denial: Denial | undefined;
  const runOne: RunOne = async (one, asked, timeoutSeconds) => {
    const launched = await launch(tree, one, { ...asked, bail }, { ...options, timeoutSeconds });
    if (!launched) return undefined;
    const verdict = judge(tree, one, launched, { inScope, timeoutSeconds: options.timeoutSeconds });
    // A runner may report its failures to a file alone, and may exit with 0 in spite of them.
    const output = [...verdict.failures.map(({ message }) => message), launched.output].join("\n");
    if (verdict.status !== "passed") denial ??= explainDenial(one.command, { exitCode: 1, output });
    return verdict;
  };
  const verdict =
    request &&
    (await (suite.parts
      ? runParts(suite, request, options.timeoutSeconds, runOne)
      : runOne(suite, request, options.timeoutSeconds)));
  const elapsed = () => (performance.now() - started) / 1000;
  if (verdict && settles(scope, verdict)) {
    const bailed = bail && (suite.known || suite.parts) && verdict.status === "failed";
    return {
      ...verdict,
      scope: scope.kind,
      command: suite.command,
      ...(bailed && { bailed }),
      ...(denial && { denial }),
      seconds: elapsed(),
    };
  }
  // A bail could stop at some failure other than those that were asked about.
  const whole = await runTests(tree, suite, { ...options, scope: { kind: "suite" }, bail: false });
  return { ...whole, seconds: elapsed() };
}

/** The failing tests have passed only if each of them was seen to. */
function settles(scope: Scope, { status, passed }: Verdict): boolean {
  if (scope.kind === "suite") return true;
  if (scope.kind === "reachable" || status !== "passed") return status !== "error";
  const seen = new Set(passed.flatMap((test) => [test, ...groupsOf(test)]));
  return scope.tests.every((test) => seen.has(test));
}

function narrow(suite: Suite, scope: Scope): Request | undefined {
  switch (scope.kind) {
    case "suite":
      return {};
    case "reachable":
      return scope.files.length > 0 ? { files: scope.files } : undefined;
    case "failing": {
      const { tests } = scope;
      const needsAll = tests.some(
        (test) => test === suite.command || isBuildError(test) || /(^|\/)conftest\.py$/.test(test),
      );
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
