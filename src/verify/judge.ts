import { resolve } from "node:path";
import type { Tree } from "../workspace/tree.js";
import type { FailedEvent, TestEvent } from "./events.js";
import { frameReader } from "./frames.js";
import type { Launched } from "./launch.js";
import { clip, pickMessage, plain } from "./message.js";
import { fileOf } from "./names.js";
import type { Failure, TestReport } from "./report.js";
import type { Suite } from "./suite.js";
import { readOutput } from "./text/index.js";
import type { Reading } from "./text/reading.js";

export type Verdict = Pick<TestReport, "status" | "failures" | "passed" | "problem" | "passCount">;

interface Terms {
  inScope(test: string): boolean;
  timeoutSeconds: number;
}

const NOT_INSTALLED =
  /^\S*python[\d.]*: No module named \w+$|^npm (error|ERR!) (Missing script|npx canceled|could not determine executable|code ENOENT)|^\S*python[\d.]*: can't open file|^make: \*\*\* No (rule to make target|targets)/m;
const NO_TESTS =
  /^(=+ )?no tests ran in|^Ran 0 tests|^[#ℹ] tests 0$|^No tests? (files )?found|^1\.\.0\b|\[no test(s to run| files)\]$|^ *0 passing|^OK \(skipped=\d+\)$|^(=+ )?\d+ (skipped|deselected)\b.* in [\d.]+s/m;
const GO_PACKAGE_PASSED = /^ok\s+\S+\s+([\d.]+s|\(cached\))(?!.*no tests to run)/m;

/** Turns what a runner said, and how it ended, into a verdict. Neither a clean exit nor silence is enough for a pass. */
export function judge(tree: Tree, suite: Suite, run: Launched, { inScope, timeoutSeconds }: Terms): Verdict {
  const output = plain(run.output);
  const { events, passCount }: Reading = suite.known ? { events: run.events } : readOutput(output);
  const { failed, passed, unfinished } = tally(events);
  const describe = failureDescriber(tree, suite);
  const cutShort = (message: string) =>
    unfinished.map((test) => describe({ kind: "failed", test, message, stack: run.lastStack }));
  const seen = {
    failures: failed.filter(({ test }) => inScope(test)).map(describe),
    passed: passed.filter(inScope),
    ...(passCount !== undefined && { passCount }),
  };

  if (run.timedOut) {
    const failures = [...seen.failures, ...cutShort("The test did not finish. It may loop for ever.")];
    const problem = `The tests did not finish in ${timeoutSeconds} s. If they are slow and not stuck, raise --test-timeout.`;
    return { ...seen, failures, status: "timeout", problem };
  }
  const ending = run.exitCode === undefined ? "was killed" : `exited with code ${run.exitCode}`;
  const failures = [...seen.failures, ...cutShort(`The process ${ending} in the middle of this test.`)];
  if (failures.length > 0) return { ...seen, failures, status: "failed" };
  if (seen.passed.length > 0 && (run.exitCode === 0 || failed.length > 0)) return { ...seen, status: "passed" };

  const whole = describe({ kind: "failed", test: suite.command, stack: output.trim() || `The command ${ending}.` });
  const problem = seen.passed.length > 0 || passCount ? undefined : whyNoTestRan(suite, run, output, whole);
  if (problem) {
    return {
      ...seen,
      status: "error",
      problem: `\`${suite.command}\` ${problem}, or name the right command with --test.`,
    };
  }
  // No test accounts for the outcome, so the command as a whole does.
  return run.exitCode === 0
    ? { ...seen, status: "passed", passed: [suite.command] }
    : { ...seen, status: "failed", failures: [whole] };
}

/** Undefined if the command may be a test in itself, or was stopped by a fault in the code. */
function whyNoTestRan({ known }: Suite, { exitCode, events }: Launched, output: string, whole: Failure) {
  const none = "ran no test. Add one";
  const saysNone = NO_TESTS.test(output) && !GO_PACKAGE_PASSED.test(output);
  if (exitCode === 0) return known || saysNone ? none : undefined;
  if (exitCode === 126 || exitCode === 127 || NOT_INSTALLED.test(output)) {
    return `could not start (${gist(output)}). Install what it needs`;
  }
  if (whole.frames.length > 0) return undefined;
  if (saysNone || events.length > 0) return none;
  return known && `stopped before any test ran (${gist(output)}). Mend that`;
}

/** A name can be reported twice, as when a test passes and its teardown fails. Its first failure stands. */
function tally(events: TestEvent[]) {
  const failed = new Map<string, FailedEvent>();
  const passed = new Set<string>();
  const running = new Set<string>();
  for (const event of events) {
    if (event.kind === "started") running.add(event.test);
    else running.delete(event.test);
    if (event.kind === "passed") passed.add(event.test);
    if (event.kind === "failed" && !failed.has(event.test)) failed.set(event.test, event);
  }
  return {
    failed: [...failed.values()],
    passed: [...passed].filter((test) => !failed.has(test) && !running.has(test)),
    unfinished: [...running].filter((test) => !failed.has(test)),
  };
}

function failureDescriber(tree: Tree, suite: Suite): (event: FailedEvent) => Failure {
  const readFrames = frameReader(tree, suite.known?.call.cwd ?? tree.root);
  return ({ test, message, stack }) => {
    const text = message === undefined ? pickMessage(plain(stack)) : plain(message);
    return {
      test,
      message: clip(text.replaceAll(`file://${tree.root}/`, "").replaceAll(`${tree.root}/`, "")),
      frames: readFrames(plain(stack), resolve(tree.root, fileOf(test))),
    };
  };
}

function gist(output: string): string {
  const lines = output.trim().split("\n");
  return clip(lines.findLast((line) => /error\b|not found|no module/i.test(line)) ?? lines.at(-1) ?? "", 200);
}
