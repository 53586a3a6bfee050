import { rmSync } from "node:fs";
import { findSuite } from "../verify/suite.js";
import { createTester, type Tester } from "../verify/tester.js";
import { withRequiredSandbox } from "../workspace/sandbox.js";
import { stateFile } from "../workspace/tree.js";
import type { Call } from "./command.js";
import { settingsOf } from "./settings.js";

export const NO_TESTS = 'No test command was found. Name one with --test, or as "test" in keyhole.json.';

/** Works with the tree's tests, if it has any, outside a run. Each log replaces the last of its kind. */
export function withTester<Result>(call: Call, work: (tester: Tester | undefined) => Promise<Result>): Promise<Result> {
  const { tree, signal } = call;
  const settings = settingsOf(call);
  const suite = findSuite(tree, settings.test);
  const logFile = (kind: string) => {
    const file = stateFile(tree, `last-${kind}.log`);
    rmSync(file, { force: true });
    return file;
  };
  const tester = suite && createTester(tree, suite, { timeoutSeconds: settings.testTimeout, signal, logFile });
  return withRequiredSandbox(tree, settings, () => work(tester));
}
