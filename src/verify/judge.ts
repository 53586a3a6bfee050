import { resolve, sep } from "node:path";
import type { Tree } from "../workspace/tree.js";
import { buildFailures } from "./diagnostics.js";
import type { FailedEvent, TestEvent } from "./events.js";
import { frameReader } from "./frames.js";
import type { Launched } from "./launch.js";
import { fileLocator, type Locator } from "./locate.js";
import { clip, excerpt, pickMessage, plain } from "./message.js";
import { fileOf } from "./names.js";
import type { Failure, TestReport } from "./report.js";
import { folderOf } from "./shell.js";
import type { Suite } from "./suite.js";

export type Verdict = Pick<TestReport, "status" | "failures" | "passed" | "problem" | "passCount" | "passedWhole">;

interface Terms {
  inScope(test: string): boolean;
  timeoutSeconds: number;
}

export const RAN_NO_TEST = "ran no test";

/** Characters searched in all, and for each failure after that. Thousands of failures can share one long text. */
const MOST_DESCRIBED = 4_000_000;
const LEAST_DESCRIBED = 1000;

export const NOT_INSTALLED =
  /^\S*python[\d.]*: No module named \w+$|^npm (error|ERR!) (Missing script|npx canceled|could not determine executable|code ENOENT)|^\S*python[\d.]*: can't open file|^'[^'\n]+' is not recognized as an internal or external command|^The system cannot find the path specified|^make: \*\*\* No (rule to make target|targets)/m;
const NO_TESTS =
  /^(=+ )?no tests ran in|^Ran 0 tests|^[#ℹ] tests 0$|^No tests? (files )?found|^1\.\.0\b|\[no test(s to run| files)\]$|^ *0 passing|<testsuites? [^<>\n]{0,200}\btests="0"|^test result: ok\. 0 passed|^\[INFO\] No tests to run|^No test (is available|matches)|^OK \(skipped=\d+\)$|^(=+ )?\d+ (skipped|deselected)\b.* in [\d.]+s/m;
const GO_PACKAGE_PASSED = /^ok\s+\S+\s+([\d.]+s|\(cached\))(?!.*no tests to run)/m;

/** Turns what a runner said, and how it ended, into a verdict. Neither a clean exit nor silence is enough for a pass. */
export function judge(tree: Tree, suite: Suite, run: Launched, { inScope, timeoutSeconds }: Terms): Verdict {
  const output = plain(run.output);
  const { events, passCount, abort } = run;
  const { failed, passed, unfinished } = tally(events);
  const locate = fileLocator(tree, suite.known?.call.cwd ?? resolve(tree.root, folderOf(suite.command)));
  const describe = failureDescriber(tree, locate);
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
  const unended = cutShort(`The process ${ending} in the middle of this test.`);
  // What a failing test prints can look like a compiler's words.
  const mayNotBuild = failed.length === 0 || !suite.known || suite.known.runner.buildsByModule;
  const unbuilt = run.exitCode !== 0 && mayNotBuild ? buildFailures(output, locate) : [];
  const aborted =
    abort === undefined ? [] : [describe({ kind: "failed", test: suite.command, message: abort, stack: abort })];
  const failures = [...unbuilt, ...seen.failures, ...unended, ...aborted];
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
  const none = `${RAN_NO_TEST}. Add one`;
  const isAllSkipped = events.length > 0 && exitCode === 0;
  const saysNone = isAllSkipped || (NO_TESTS.test(output) && !GO_PACKAGE_PASSED.test(output));
  if (exitCode === 0) return known || saysNone ? none : undefined;
  if (exitCode === 126 || exitCode === 127 || NOT_INSTALLED.test(output)) {
    return `could not start (${gist(output)}). Install what it needs`;
  }
  if (whole.frames.length > 0) return undefined;
  if (saysNone || (known && events.length > 0)) return none;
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

function failureDescriber(tree: Tree, locate: Locator): (event: FailedEvent) => Failure {
  const readFrames = frameReader(locate);
  let left = MOST_DESCRIBED;
  const within = (text: string) => {
    const kept = left > 0 ? text : excerpt(text, LEAST_DESCRIBED);
    left -= kept.length;
    return plain(kept);
  };
  return ({ test, message, stack: written }) => {
    const stack = within(written);
    const text = message === undefined ? pickMessage(stack) : within(message);
    return {
      test,
      message: clip(text.replaceAll(`file://${tree.root}/`, "").replaceAll(tree.root + sep, "")),
      frames: readFrames(stack, resolve(tree.root, fileOf(test))),
    };
  };
}

function gist(output: string): string {
  const lines = output.trim().split("\n");
  // Maven and Gradle end with lines of general advice.
  const cause = /^(?:\[ERROR\] |\* What went wrong:\n)(.+(?:\n *> .+)?)/m.exec(output)?.[1];
  return clip(cause ?? lines.findLast((line) => /error\b|not found|no module/i.test(line)) ?? lines.at(-1) ?? "", 200);
}
