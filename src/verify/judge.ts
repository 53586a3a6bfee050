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

export type Verdict = Pick<TestReport, "status" | "failures" | "passed" | "problem" | "passCount">;

interface Terms {
  inScope(test: string): boolean;
  timeoutSeconds: number;
}

const NOT_INSTALLED =
  /^\S*python[\d.]*: No module named \w+$|^npm (error|ERR!) (Missing script|npx canceled|could not determine executable|code ENOENT)|^\S*python[\d.]*: can't open file|^make: \*\*\* No (rule to make target|targets)/m;
const NO_TESTS =
  /^(=+ )?no tests ran in|^Ran 0 tests|^[#ℹ] tests 0$|^No tests? (files )?found|^1\.\.0\b|\[no test(s to run| files)\]$|^ *0 passing/m;

/** Turns what a runner said, and how it ended, into a verdict. Neither a clean exit nor silence is enough for a pass. */
export function judge(tree: Tree, suite: Suite, run: Launched, { inScope, timeoutSeconds }: Terms): Verdict {
  const { events, passCount } = suite.known
    ? { events: run.events, passCount: undefined }
    : readOutput(plain(run.output));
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

  // No test accounts for the outcome, so the command as a whole does.
  const output = plain(run.output);
  const error = (problem: string): Verdict => ({ ...seen, status: "error", problem });
  const advice = "or name the right command with --test.";
  if (run.exitCode === 126 || run.exitCode === 127 || (run.exitCode !== 0 && NOT_INSTALLED.test(output))) {
    return error(`\`${suite.command}\` could not start (${gist(output)}). Install what it needs, ${advice}`);
  }
  const ranNone = suite.known ? run.exitCode === 0 || events.length > 0 : passCount === 0 && run.exitCode === 0;
  if (seen.passed.length === 0 && !passCount && (ranNone || (NO_TESTS.test(output) && !/^ok\s.*\d+s$/m.test(output)))) {
    return error(`\`${suite.command}\` ran no test. Add one, ${advice}`);
  }
  if (run.exitCode === 0) return { ...seen, status: "passed", passed: [suite.command] };

  const failure = describe({ kind: "failed", test: suite.command, stack: output.trim() || `The command ${ending}.` });
  // A runner that stops before any test, and points at no code, was called wrongly.
  if (suite.known && events.length === 0 && failure.frames.length === 0) {
    return error(`\`${suite.command}\` stopped before any test ran (${gist(output)}). Mend that, ${advice}`);
  }
  return { ...seen, status: "failed", failures: [failure] };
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
  return clip(lines.find((line) => /error|not found|no module/i.test(line)) ?? lines.at(-1) ?? "", 200);
}
