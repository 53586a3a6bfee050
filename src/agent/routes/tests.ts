import { testPartChanged } from "../../edit/protection.js";
import { findSymbols } from "../../graph/lookup.js";
import { type CodeSymbol, symbolLabel } from "../../graph/symbol.js";
import { isTestPath } from "../../graph/test-paths.js";
import { testFilesReaching } from "../../graph/walk.js";
import type { Trace } from "../../verify/report.js";
import { concernedSymbols } from "../citations.js";
import { textOfBytes } from "../consequences.js";
import type { Route } from "../routes.js";
import { someOf } from "../wording.js";

export const tests: Route = {
  name: "tests",
  cue: /^((add|write|create|generate)( (a|an|some|more|new|the|missing|unit|regression|integration|\w+test|jest))* (tests?|test cases?|specs?)\b(?! (command|runner|helper))|test |cover |(improve|increase|raise) .*coverage)/i,
  instructions:
    "Write tests that call the code and pass. Open the code and an existing test first. Change only test files.",
  changes: true,
  suitsHarness: false,
  forbids({ path, before, after }) {
    const isTest = isTestPath(path) || testPartChanged(path, before && textOfBytes(before), textOfBytes(after));
    return isTest ? undefined : `${path} is not a test file, and only tests may change. Put the test in a test file.`;
  },
  editsAt: (graph, read) =>
    testFilesReaching(
      graph,
      findSymbols(graph, read).map(({ id }) => id),
    )[0],
  async prove({ run, state, tester, added }) {
    if (added.length === 0)
      return {
        objection: "The runner finds no new test. Name and place it as the others are.",
        ifInsisted: "unverified",
      };

    const traces = await tester.traceOnly(added);
    if (traces.length === 0) {
      run.emit({ type: "notice", text: "The new tests pass, but this runner cannot show what they execute." });
      return { status: "unverified" };
    }
    const subjects = concernedSymbols(run.graph, state.task).filter(({ path }) => !isTestPath(path));
    const runsAnything = traces.some(({ lines }) => [...lines.keys()].some((path) => !isTestPath(path)));
    if (subjects.length > 0 ? subjects.some((subject) => executes(traces, subject)) : runsAnything)
      return { status: "verified" };
    return {
      objection: `The new tests never run ${someOf(subjects.map(symbolLabel), 3) || "the project's code"}. Import it and call it.`,
    };
  },
};

function executes(traces: readonly Trace[], { path, startLine, endLine }: CodeSymbol): boolean {
  // The line of a declaration runs when its file is loaded.
  const first = Math.min(startLine + 1, endLine);
  return traces.some(({ lines }) => [...(lines.get(path) ?? [])].some((line) => first <= line && line <= endLine));
}
