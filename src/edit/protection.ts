import { posix } from "node:path";
import { isTestPath } from "../graph/test-paths.js";
import { RUNNER_FILE, testPartOf } from "../verify/test-inputs.js";

const SNAPSHOT = /(^|\/)(__snapshots__|snapshots|testdata)\/|\.(snap|snapshot|ambr|golden)$/;

/** What a change touches that decides whether the tests pass, if anything. A new test decides nothing. */
export function testPartChanged(path: string, before: string | undefined, after: string): string | undefined {
  const name = posix.basename(path);
  if (RUNNER_FILE.test(name)) return "the test runner's settings";
  if (before !== undefined && SNAPSHOT.test(path)) return "a test's expected output";
  if (before !== undefined && isTestPath(path)) return "an existing test file";

  // A rewrite may drop a docstring. Whether its examples were tests is for the gate to find out.
  if (/\.(py|md|rst|txt)$/.test(name)) return undefined;
  const partOf = (text: string) => testPartOf(path, text.replaceAll("\r\n", "\n")).join().trim();
  return partOf(before ?? "") === partOf(after) ? undefined : "tests or their settings";
}
