import { testPartChanged } from "../../edit/protection.js";
import { isTestFile, isTestPath } from "../../graph/test-paths.js";
import { beginChange, type FileChange, revertChange } from "../../memory/journal.js";
import { readSymbols, textOfBytes } from "../consequences.js";
import { showFailures } from "../progress.js";
import type { Change, Route } from "../routes.js";
import { openFailures } from "../state.js";

const FAILURE_TOKENS = 400;
/** A test that fails like this on the old code shows only that a name is new. */
const CANNOT_LOAD = /ImportError|ModuleNotFoundError|SyntaxError|Cannot find (module|package)|undefined: /;

export const fix: Route = {
  name: "fix",
  cue: /^/,
  instructions:
    "Find the bug and fix its cause. If no test shows it, first add one that fails for that reason. Open code before you edit it, and leave existing tests alone.",
  changes: true,
  suitsHarness: true,
  async prove(change) {
    const { run, state, tests, fixed, changes } = change;
    if (state.goal.length > 0) {
      const open = openFailures(state).filter(({ test }) => !fixed.includes(test));
      const current = open.map((old) => tests.failures.find(({ test }) => test === old.test) ?? old);
      return open.length > 0 ? { objection: showFailures(run, current, FAILURE_TOKENS) } : { status: "verified" };
    }

    for (const one of changes) {
      const altered = await alteredTest(one);
      if (altered) return { objection: `You changed ${altered}. Put it back as it was, and fix the code instead.` };
    }
    if (changes.every(({ path }) => isTestPath(path)))
      return { objection: "Only tests have changed, and they pass, so they do not show the bug. Fix the code." };
    if (await failsOnOldCode(change)) return { status: "verified" };
    return {
      objection: "No test fails without your fix. Add one that does, or if none can, say done again.",
      ifInsisted: "unverified",
    };
  },
};

/** A test, snapshot or runner setting that the run found, and that is no longer as it was. Adding to a test file is fine. */
async function alteredTest({ path, before, after }: FileChange): Promise<string | undefined> {
  const now = textOfBytes(after);
  if (!testPartChanged(path, before && textOfBytes(before), now)) return undefined;
  const symbols = (await readSymbols(path, before)).slice(1);
  const leaves = symbols.filter(({ endLine }, at) => (symbols[at + 1]?.startLine ?? Infinity) > endLine);
  const isCode = leaves.some(({ kind }) => kind !== "section");
  if (!isCode) return path;
  const lost = isTestPath(path) && leaves.find(({ text }) => !now.replaceAll("\r\n", "\n").includes(text));
  return lost ? `${path}::${lost.name}` : undefined;
}

/** Takes the fix out for a moment, and runs the new tests without it. */
async function failsOnOldCode({ run, changes, tester, tests }: Change): Promise<boolean> {
  const files = changes.flatMap(({ path, after }) => (after && isTestFile(path) ? path : []));
  if (files.length === 0) return false;
  const reversed = changes.flatMap(({ path, before, after }) =>
    isTestPath(path) ? [] : { path, before: after, after: before },
  );
  const trial = beginChange(run.memory, run.id, reversed);
  try {
    const { failures } = await tester.run({ kind: "reachable", files });
    return failures.some(({ test, message }) => tests.passed.includes(test) && !CANNOT_LOAD.test(message));
  } finally {
    revertChange(run.memory, trial);
  }
}
