import type { TestEvent } from "../events.js";
import { goText } from "./go.js";
import { jestText } from "./jest.js";
import { pytestText } from "./pytest.js";
import type { Reading } from "./reading.js";
import { tapText } from "./tap.js";
import { unittestText } from "./unittest.js";

const FORMATS = [pytestText, unittestText, tapText, goText, jestText];

/** Reads the output of a command whose runner is unknown. It may have run several, so every format is tried. */
export function readOutput(output: string): Reading {
  const readings = FORMATS.map((read) => read(output));
  const events: TestEvent[] = readings.flatMap((reading) => reading.events);
  const counts = readings.flatMap((reading) => reading.passCount ?? []);
  return { events, passCount: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined };
}
