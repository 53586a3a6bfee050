/** How pytest, unittest, jest, vitest, mocha, TAP, Go, cargo and Maven sum a run up. */
const SUMMARY =
  /^(=+ .*\b\d+ (passed|failed|errors?)\b|\d+ (passed|failed)\b.* in [\d.]+s|Ran \d+ tests? in |\s*Tests:? +\d|\s*\d+ (passing|failing)\b|(#|ℹ) (pass|fail) \d|(ok|FAIL) +\t|test result: |(\[\w+\] )?Tests run: )/;
const PASSES =
  /( \.\.\. (ok|skipped\b.*|expected failure)| (PASSED|SKIPPED|XFAIL)\b.*)$|^\s*([✓✔√]|ok \d+|--- (PASS|SKIP):|=== (RUN|PAUSE|CONT)|PASS(ED)? |# Subtest:)/;
/** The parts of pytest's report that say nothing of what failed. */
const ASIDE = /^=+ (warnings summary|slowest .*durations|test session starts|tests coverage)/;
const HEADING = /^=+ .* =+$/;
const COLLECTED = /^collect(ed|ing) /;
const RULE = /^([=\-_~⎯] ?)\1{9,}\S?$/;

export const isTestOutput = (lines: readonly string[]) => lines.some((line) => SUMMARY.test(line));

/** The failures, the summary and what the tests printed, without the list of those that passed. */
export function withoutPasses(lines: readonly string[]): string[] {
  let isAside = false;
  const kept = lines.filter((line) => {
    if (HEADING.test(line) || COLLECTED.test(line) || SUMMARY.test(line)) isAside = ASIDE.test(line);
    return !isAside && line.trim() !== "" && !RULE.test(line.trim());
  });
  // A few names show that the right tests ran.
  const passes = kept.filter((line) => PASSES.test(line));
  const shown = passes.length > MOST_PASSES ? kept.filter((line) => !PASSES.test(line)) : kept;
  return shown.map((line) => line.replace(/([=\-_])\1{4,}/g, "$1$1$1"));
}

const MOST_PASSES = 4;
