import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { killRuns } from "./kills/driver.mjs";
import { printHardware, printTable } from "./support/report.mjs";

const { values } = parseArgs({
  options: {
    kills: { type: "string", default: "500" },
    seed: { type: "string", default: "1" },
    tally: { type: "string" },
  },
});

function onTrial(tally) {
  console.error(`${tally.kills.length} kills`);
  if (!values.tally) return;
  writeFileSync(`${values.tally}.tmp`, JSON.stringify(tally));
  renameSync(`${values.tally}.tmp`, values.tally);
}

const { kills, late, saves, trials, endings } = await killRuns({
  count: Number(values.kills),
  seed: Number(values.seed),
  tally: values.tally && existsSync(values.tally) ? JSON.parse(readFileSync(values.tally, "utf8")) : undefined,
  onTrial,
});

function printCounts(headings, keys) {
  printTable(
    headings,
    [...new Set(keys)].sort().map((key) => [key, keys.filter((one) => one === key).length]),
  );
}

const MOMENTS = { atWrite: "at a write", atEvent: "after an event", atMs: "by the clock" };
const each = (field) => kills.map((kill) => kill[field]);

printHardware();
console.log(`${kills.length} kills and ${saves} saves in ${trials} trials lost nothing.`);
console.log(`${late} more kills came too late, and are not counted.`);
console.log(`${each("isMidWrite").filter(Boolean).length} left a staging file for the next start to clear.\n`);
printCounts(["Scenario", "Kills"], each("name"));
printCounts(["Command", "Kills"], each("command"));
printCounts(
  ["Moment", "Kills"],
  each("moment").map((moment) => MOMENTS[moment]),
);
printCounts(["Resumed run's ending", "Trials"], endings);
