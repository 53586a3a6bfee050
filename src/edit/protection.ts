import { posix } from "node:path";
import { isTestPath } from "../graph/test-paths.js";

const SNAPSHOT = /(^|\/)(__snapshots__|snapshots|testdata)\/|\.(snap|snapshot|ambr|golden)$/;
const RUNNER_FILE =
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(jest|vitest|karma|playwright)\.(config|conf|setup|workspace)\..+|\.mocharc\..+|\.rspec|phpunit\.xml(\.dist)?|.+\.runsettings|keyhole\.json)$/;

/** Files that hold tests or their settings among other things, and how to pick those out. */
const SHARED_FILES: [name: RegExp, testPart: RegExp][] = [
  [/^(pyproject\.toml|setup\.cfg)$/, /^\[tool[.:]pytest.*(\r?\n(?!\[).*)*/gm],
  [
    /^package\.json$/,
    /"(pre|post)?test[^"]*"\s*:\s*"(\\.|[^"\\])*"|^([ \t]*)"(jest|mocha|ava)"\s*:\s*\{[\s\S]*?^\3\}/gm,
  ],
  [/^vite\.config\./, /\btest\s*:[\s\S]*/g],
  [/\.rs$/, /#\[cfg\(test\)\][\s\S]*/g],
];

/** What a change touches that decides whether the tests pass, if anything. A new test decides nothing. */
export function testPartChanged(path: string, before: string | undefined, after: string): string | undefined {
  const name = posix.basename(path);
  if (RUNNER_FILE.test(name)) return "the test runner's settings";
  if (before !== undefined && SNAPSHOT.test(path)) return "a test's expected output";
  if (before !== undefined && isTestPath(path)) return "an existing test";

  const testPart = SHARED_FILES.find(([shared]) => shared.test(name))?.[1];
  const partOf = (text: string) => testPart && text.match(testPart)?.join().trim();
  return partOf(before ?? "") === partOf(after) ? undefined : "tests or their settings";
}
