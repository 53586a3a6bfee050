import type { Reading, TestEvent } from "../events.js";
import { oneLine, plain } from "../message.js";
import type { ReportFile } from "../runner.js";
import { printedReports, readJunit } from "../xml/junit.js";
import { goText } from "./go.js";
import { jestText } from "./jest.js";
import { libtestText } from "./libtest.js";
import { nodeSpecText } from "./node-spec.js";
import { pytestText } from "./pytest.js";
import { tapText } from "./tap.js";
import { unittestText } from "./unittest.js";

const FORMATS: ((output: string) => Reading)[] = [
  pytestText,
  unittestText,
  tapText,
  nodeSpecText,
  goText,
  jestText,
  libtestText,
];

/** Reads the output and the reports of a command whose runner is unknown. It may have run several, so every format is tried. */
export function readOutput(output: string, reports: ReportFile[] = []): Reading {
  const text = plain(output);
  const readings = FORMATS.map((read) => read(text));
  const printed = readings.flatMap(({ events }) => events).map((event) => ({ ...event, test: oneLine(event.test) }));
  const abort = readings.find((reading) => reading.abort !== undefined)?.abort;

  const cases = [...printedReports(output), ...reports.map((report) => report.text)].flatMap(readJunit);
  if (cases.length === 0) {
    const counts = readings.flatMap(({ passCount }) => passCount ?? []);
    return {
      events: printed,
      abort,
      passCount: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined,
    };
  }
  const reported = cases.map(({ owner, name, event }) => {
    const titles = owner === "" || name.startsWith(`${owner} `) || name === owner ? [name] : [owner, name];
    return event(oneLine(titles.filter(Boolean).join(" > ")) || "unnamed test");
  });
  // A runner that writes a report prints the same tests too, under names that end alike.
  const known = new Set(cases.map(({ name }) => lastWord(name)));
  const failed = new Set(reported.flatMap(({ kind, test }) => (kind === "failed" ? lastWord(test) : [])));
  const isRepeat = ({ kind, test }: TestEvent) => (kind === "failed" ? failed : known).has(lastWord(test));
  return { events: [...reported, ...printed.filter((event) => !isRepeat(event))], abort };
}

function lastWord(test: string): string {
  return test.split(/[\s.:]/).at(-1) ?? test;
}
