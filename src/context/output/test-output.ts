/** How pytest, unittest, jest, vitest, mocha, TAP, Go, cargo and Maven sum a run up. */
const SUMMARY =
  /^(=+ .*\b\d+ (passed|failed|errors?)\b|\d+ (passed|failed)\b.* in [\d.]+s|Ran \d+ tests? in |\s*Tests:? +\d|\s*\d+ (passing|failing)\b|(#|ℹ) (pass|fail) \d|(ok|FAIL) *\t|test result: |(\[\w+\] )?Tests run: )/;
const PASSES =
  /( \.\.\. (ok|skipped\b.*|expected failure)| (PASSED|SKIPPED|XFAIL)\b.*)$|^\s*([✓✔√]|ok \d+|--- (PASS|SKIP):|=== (RUN|PAUSE|CONT)|PASS(ED)? |# Subtest:)/;
const FAILS =
  /^(?:\s*(?:[✗✖✕×]|not ok \d+(?: -)?|--- FAIL:|FAILED|(?:FAIL|ERROR):) (?!failing tests:)(.+)|test (\S+) \.\.\. FAILED)$/;
/** The parts of pytest's report that say nothing of what failed. */
const ASIDE = /^=+ (warnings summary|slowest .*durations|test session starts|tests coverage)/;
const END_OF_ASIDE = /^=+ .* =+$|^collect(ed|ing) /;
/** The end of pytest's warnings, which is all that tells them apart once `tail` has cut their heading off. */
const END_OF_WARNINGS = /^-- Docs: .*capture-warnings/;
const RULE = /^([=\-_~⎯] ?)\1{9,}\S?$/;
/** The lines of Node's summary that count nothing. */
const IDLE_COUNT = /^[#ℹ] ((suites|cancelled|skipped|todo) 0|duration_ms [\d.]+)$/;
/** A few names show that the right tests ran. */
const MOST_PASSES = 4;

export const isSummary = (line: string) => SUMMARY.test(line);

export function isTestOutput(lines: readonly string[]): boolean {
  return (
    lines.some((line) => SUMMARY.test(line) || ASIDE.test(line)) ||
    lines.filter((line) => PASSES.test(line)).length > MOST_PASSES
  );
}

/** A line for each test that the output says has failed. */
export function failingLines(lines: readonly string[]): string[] {
  const names = (isTestOutput(lines) ? lines : []).flatMap((line) => FAILS.exec(line)?.slice(1).join("") ?? []);
  return [...new Set(names.map((name) => `✗ ${name.replace(/ \([\d.]+ ?m?s\)$/, "")}`))];
}

/** The failures, the summary and what the tests printed, without the list of those that passed. */
export function withoutPasses(lines: readonly string[]): string[] {
  let isAside = END_OF_WARNINGS.test(lines.find((line) => END_OF_WARNINGS.test(line) || END_OF_ASIDE.test(line)) ?? "");
  const kept = lines.filter((line) => {
    if (END_OF_ASIDE.test(line) || SUMMARY.test(line)) isAside = ASIDE.test(line);
    return !isAside && line.trim() !== "" && !RULE.test(line.trim()) && !IDLE_COUNT.test(line);
  });
  const passes = kept.filter((line) => PASSES.test(line)).length;
  const shown = passes > MOST_PASSES ? kept.filter((line) => !PASSES.test(line)) : kept;
  const count =
    passes > MOST_PASSES && !kept.some(isSummary) ? [`[${passes} lines of tests that passed or were skipped]`] : [];
  return [
    ...count,
    ...shown.map((line) =>
      line
        .replace(/([=\-_])\1{4,}/g, "$1$1$1")
        .replace(/(?: ?_){6,}/, "___")
        .replace(/ +\[ *\d+%\]$/, ""),
    ),
  ];
}
