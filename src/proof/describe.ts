import { someOf } from "../lists.js";
import type { Proof } from "./records.js";

/** A proof in at most two lines: what was shown, and what was not. */
export function describeProof({ by, tests, ran, passed, altered, unexecuted, leftOut, missing }: Proof): string[] {
  const claims = {
    tests: `Failed without the change and passed with it: ${someOf(tests)}.`,
    "new-tests": `New, passing and running the code: ${someOf(tests)}.`,
    rename: "Only names or places changed, and no code still uses the old ones.",
    refactor: "The tests are as they were.",
  };
  const listed = (label: string, items: string[]) => items.length > 0 && `${label}: ${someOf(items)}.`;
  const count = passed > 0 ? ` (${passed} ${passed === 1 ? "test passes" : "tests pass"})` : "";
  const shown = [
    by && claims[by],
    ran.length > 0 && `Nothing new fails in ${someOf(ran.map((one) => `\`${one}\``))}${count}.`,
  ];
  const lacking = [
    ...missing.map((text) => text.split("\n", 1)[0]),
    listed("Tests that changed", altered),
    listed("Not run by a sample of the nearest tests", unexecuted),
    listed("Your test command leaves out", leftOut),
  ];
  return [shown, lacking].map((parts) => parts.filter(Boolean).join(" ")).filter(Boolean);
}
