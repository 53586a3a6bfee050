import type { Failure, TestReport } from "../../verify/report.js";
import type { Tester } from "../../verify/tester.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { counted, out, plain, status } from "../terminal.js";
import { NO_TESTS, withTester } from "../tests.js";

const MOST_FAILURES_SHOWN = 20;
const UNTESTED: TestReport = {
  status: "error",
  scope: "suite",
  failures: [],
  passed: [],
  problem: NO_TESTS,
  seconds: 0,
};

export const verify = (call: Call) => withTester(call, runSuite);

async function runSuite(tester: Tester | undefined): Promise<Answer> {
  if (tester) status(`Running ${tester.command}`);
  const report = (await tester?.run({ kind: "suite" })) ?? UNTESTED;
  const { scope, failures, problem, seconds, denial } = report;
  const command = tester?.command;
  const passed = report.passCount ?? report.passed.length;
  const isPassed = report.status === "passed";
  const counts = `${counted(passed, "test")} passed and ${failures.length} failed in the whole suite, \`${command}\``;
  const verdict = `${(isPassed ? out.green : out.red)(report.status)}: ${plain(problem ?? counts)}`;
  return {
    json: { status: report.status, scope, failures, passed, command, problem, seconds, denial },
    text: [
      ...failures.slice(0, MOST_FAILURES_SHOWN).map(showFailure),
      verdict,
      ...(denial ? [plain(denial.reason)] : []),
    ].join("\n\n"),
    exit: isPassed ? EXIT.done : EXIT.no,
  };
}

function showFailure({ test, message, frames }: Failure): string {
  const places = frames.map(({ path, line }) => out.dim(plain(`  at ${path}:${line}`)));
  return [out.bold(plain(test)), plain(message).replace(/^/gm, "  "), ...places].join("\n");
}
