import { expect, test } from "vitest";
import { killRuns, newTally } from "../../bench/kills/driver.mjs";
import { SCENARIOS } from "../../bench/kills/scenarios.mjs";

// The driver throws if a file is torn, a user's line is lost, a report is untrue, or `undo` misses a byte.
test.each(SCENARIOS.map(({ name }, at) => [name, at]))(
  "kills lose nothing when %s",
  async (_, trials) => {
    const tally = { ...newTally(), trials };
    expect((await killRuns({ count: 1, seed: 2, tally })).kills.length).toBeGreaterThan(0);
  },
  300_000,
);
