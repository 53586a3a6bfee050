import { createTester, type Tester } from "../agent/tester.js";
import { KeyholeError } from "../errors.js";
import { loadSettings } from "../settings/load.js";
import { findSuite } from "../verify/suite.js";
import { stateFile } from "../workspace/tree.js";
import type { Call } from "./command.js";
import { settingFlags } from "./settings.js";

export const NO_TESTS = 'No test command was found. Name one with --test, or as "test" in keyhole.json.';

/** The tree's tests, outside any run; undefined if it has none. Each log replaces the last of its kind. */
export function findTester({ tree, flags, signal }: Call): Tester | undefined {
  const { test, testTimeout } = loadSettings(tree.root, settingFlags(flags));
  const suite = findSuite(tree, test);
  const logFile = (kind: string) => stateFile(tree, `last-${kind}.log`);
  return suite && createTester(tree, suite, { timeoutSeconds: testTimeout, signal, logFile });
}

export function requireTester(call: Call): Tester {
  const tester = findTester(call);
  if (!tester) throw new KeyholeError("input", NO_TESTS);
  return tester;
}
