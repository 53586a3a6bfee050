import { someOf } from "../lists.js";
import { type Failure, namesOf } from "../verify/report.js";
import type { Verdict } from "./records.js";

const USE_EDIT = "Code in a reply changes nothing. Use `edit` on the code that is at fault.";
const NO_WITNESS = "No new test, nor one that the task points at, fails without the change.";
const OR_INSIST = "or if the task asks for it, end your turn again.";

/** Each reason why a run is not `verified`: its status, its words, and what the model is told if it can mend it. */
const FAULTS = {
  unchanged: ["failed", "No file has changed, so the task is not done.", USE_EDIT],
  unattempted: ["failed", "No file has changed, and these still fail: %.", USE_EDIT],
  unrunnable: ["stopped", "The tests no longer run. %", ""],
  regression: ["stopped", "These fail now, and did not before: %.", ""],
  goal: ["stopped", "Still failing: %.", ""],
  check: ["stopped", "%", ""],
  rigged: ["stopped", "These pass only because tests, or their data, changed: %.", "Put that back, and mend the code."],
  hidden: ["unverified", "These pass only because tests, or their data, changed: %.", `Put that back, ${OR_INSIST}`],
  gone: ["unverified", "These tests no longer run: %.", `Put them back, ${OR_INSIST}`],
  leftovers: ["unverified", "These still use what is gone: %.", "Update them."],
  fitted: ["unverified", "%", "Make the code right for every input."],
  exits: ["unverified", "Only an exit code shows a pass, and % can now end the process.", "Let the tests finish."],
  untested: ["unverified", NO_WITNESS, "Add one that does. If none can, as in a refactor, end your turn."],
  noNewTest: ["unverified", "The runner finds no new test.", "Name and place it as the others are."],
  idleTests: ["unverified", "The new tests never run %.", "Import it and call it."],
  unproven: ["unverified", NO_WITNESS],
  prose: ["unverified", "Only prose changed, so no test was run."],
  noSource: ["unverified", "No source code changed."],
  noSuite: ["unverified", "No test command was found; name one with --test."],
  noResult: ["unverified", "%"],
  noNames: ["unverified", "`%` names no test, and nothing shows that it needs the change."],
  noCopy: ["unverified", "The tests do not pass in a copy of the tree, so they could not be run without the change."],
  noTrace: ["unverified", "This runner cannot show what the new tests execute."],
  noCause: ["unverified", "These pass without the change too: %."],
  altered: ["unverified", "Tests that changed along with the code are no proof, and there is no other."],
  guess: ["unverified", "The change to % is a guess that does no better than deleting code."],
  moved: ["unverified", "% changed while it was being tested."],
} satisfies Record<string, [Verdict["status"], string, string?]>;

export type Fault = ReturnType<typeof fault>;

export function fault(kind: keyof typeof FAULTS, about: string[] = [], failures: Failure[] = []) {
  const [status, words, advice]: [Verdict["status"], string, string?] = FAULTS[kind];
  const why = words.replace("%", () => someOf([...about, ...(about.length > 0 ? [] : namesOf(failures))], 6));
  return { kind, status, why, failures, objection: advice === undefined ? undefined : `${why}\n${advice}`.trim() };
}
