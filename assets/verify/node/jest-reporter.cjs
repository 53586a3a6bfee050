const { stripVTControlCharacters } = require("node:util");
const { emit, nameOf } = require("./job.cjs");

module.exports = class Reporter {
  onTestResult({ path }, { testExecError, failureMessage, testResults }) {
    if (testExecError) emit("failed", nameOf(path), describeLoadFailure(testExecError, failureMessage ?? ""));
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const test = nameOf(path, [...ancestorTitles, title]);
      const [stack = ""] = failureMessages;
      if (status === "failed") emit("failed", test, { message: stack, stack });
      else emit(status === "passed" ? "passed" : "skipped", test);
    }
  }
};

/** Babel writes the place of a syntax error as `file: what (line:column)`, and jest puts a page of advice ahead of it. */
function describeLoadFailure({ message, stack }, report) {
  const text = stripVTControlCharacters(stack || report);
  const [found, file, line] = /SyntaxError: (.+?): .* \((\d+):\d+\)/.exec(text) ?? [];
  if (found) return { message: found, stack: `    at ${file}:${line}:1\n${text}` };
  const [summary] = /^\w*Error: .*/m.exec(text) ?? [];
  return { message: summary ?? (message || text), stack: text };
}
