import type { Reading, TestEvent } from "../events.js";
import { total } from "./sections.js";

const RESULT = /^( *)([▶✔✖﹣⚠]) (.*?)(?: \([\d.e+-]+ms\))?( # .*)?$/;
/** In the list of errors that follows the summary: a test's place, its title, and the error, indented. */
const ERROR = /^test at .*\n[✖⚠] (.*?)(?: \([\d.e+-]+ms\))?(?: # .*)?\n((?:(?: {2}.*)?(?:\n|$))*)/gm;

/** What `node --test` prints from Node 23 on, even into a pipe. `▶` opens a suite, and its own result closes it. */
export function nodeSpecText(output: string): Reading {
  if (!/^ℹ duration_ms /m.test(output)) return { events: [] };
  const errors = new Map<string, string[]>();
  const listing = output.replace(/^✖ failing tests:$/gm, "").replace(ERROR, (_, title: string, error: string) => {
    errors.set(title, [...(errors.get(title) ?? []), error.replace(/^ {2}/gm, "")]);
    return "";
  });

  const events: TestEvent[] = [];
  const suites: { indent: string; title: string }[] = [];
  for (const line of listing.split("\n")) {
    const [, indent = "", mark, title = "", directive] = RESULT.exec(line) ?? [];
    if (mark === "▶") suites.push({ indent, title });
    if (!mark || mark === "▶") continue;
    const isSuite = suites.at(-1)?.indent === indent && suites.at(-1)?.title === title;
    if (isSuite) suites.pop();
    const test = [...suites.map((suite) => suite.title), title].join(" > ");
    const stack = mark === "✖" ? errors.get(title)?.shift() : undefined;
    // A suite counts only if it has failed for a reason of its own, such as a hook.
    if (isSuite && stack === undefined) continue;
    if (directive || mark === "﹣" || mark === "⚠") events.push({ kind: "skipped", test });
    else if (mark === "✔") events.push({ kind: "passed", test });
    else events.push({ kind: "failed", test, message: stack?.split(/^ +at /m, 1)[0]?.trim(), stack: stack ?? title });
  }
  return { events, passCount: total(output, /^ℹ pass (\d+)$/gm) };
}
