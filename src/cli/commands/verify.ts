import type { Failure, TestReport } from "../../verify/report.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { counted, out, plain, status } from "../terminal.js";
import { findTester, NO_TESTS } from "../tests.js";

const MOST_FAILURES_SHOWN = 20;
const UNTESTED: TestReport = {
  status: "error",
  scope: "suite",
  failures: [],
  passed: [],
  problem: NO_TESTS,
  seconds: 0,
};

export async function verify(call: Call): Promise<Answer> {
  const tester = findTester(call);
  if (tester) status(`Running ${tester.command}`);
  const { passed, ...report } = (await tester?.run({ kind: "suite" })) ?? UNTESTED;
  const isPassed = report.status === "passed";
  const counts = `${counted(passed.length, "test")} passed and ${report.failures.length} failed in the whole suite, \`${tester?.command}\``;
  const verdict = `${(isPassed ? out.green : out.red)(report.status)}: ${plain(report.problem ?? counts)}`;
  return {
    json: { ...report, command: tester?.command, passedCount: passed.length },
    text: [...report.failures.slice(0, MOST_FAILURES_SHOWN).map(showFailure), verdict].join("\n\n"),
    exit: isPassed ? EXIT.done : EXIT.no,
  };
}

function showFailure({ test, message, frames }: Failure): string {
  const places = frames.map(({ path, line }) => out.dim(plain(`  at ${path}:${line}`)));
  return [out.bold(plain(test)), plain(message).replace(/^/gm, "  "), ...places].join("\n");
}
