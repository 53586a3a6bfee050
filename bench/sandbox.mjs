// What confining and journalling a command adds to it, on Linux. Usage: node bench/sandbox.mjs TREE [--times N]

import { readFileSync, rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { createRun } from "../dist/memory/runs.js";
import { journalled } from "../dist/memory/side-effects.js";
import { withWriter } from "../dist/memory/writer.js";
import { listFiles } from "../dist/workspace/listing.js";
import { withSandbox } from "../dist/workspace/sandbox.js";
import { runShell } from "../dist/workspace/shell.js";
import { openTree, stateFile } from "../dist/workspace/tree.js";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const TARGET_MS = 150;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { times: { type: "string", default: "20" } },
});
const tree = openTree(positionals[0]);
const options = { timeoutSeconds: 60, logFile: stateFile(tree, "bench.log") };

async function run(command) {
  const { exitCode, output } = await runShell(tree, command, options);
  if (exitCode !== 0) throw new Error(`${command} failed: ${output}`);
}

/** Milliseconds of this process and of all its children that have ended, and on the clock. */
function clocks() {
  const ticks = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(11, 15);
  return [10 * ticks.reduce((sum, one) => sum + Number(one), 0), performance.now()];
}

/** A whole run of this many commands, since the sandbox's processes are counted only once it has ended. */
async function timeRun(times, command, { sandbox, isJournalled }) {
  rmSync(stateFile(tree, "snapshot"), { recursive: true, force: true });
  return withWriter({ ...tree }, console.warn, async (memory) => {
    const { id } = createRun(memory, "run", "benchmark", {});
    const before = clocks();
    await withSandbox(tree, { sandbox }, async () => {
      for (let turn = 0; turn < times; turn++)
        await (isJournalled ? journalled(memory, id, () => run(command)) : run(command));
    });
    return clocks().map((now, which) => now - before[which]);
  });
}

/** The CPU time of a run's first command, then the CPU time and the time on the clock of each later one. */
async function measure(how) {
  const times = Number(values.times);
  const [one, many] = [await timeRun(1, "true", how), await timeRun(1 + times, "true", how)];
  return [one[0], ...many.map((total, which) => (total - one[which]) / times)].map(Math.round);
}

printHardware();
await withSandbox(tree, { sandbox: true }, async ({ summary }) => console.log(summary));
console.log(`${listFiles(tree).files.length} files.\n`);
// The first command of a process also finds the secrets to mask, sandbox or not.
await run("true");
const bare = await measure({ sandbox: false });
const both = await measure({ sandbox: true, isJournalled: true });
printTable(
  ["`true`, in ms", "First of a run, CPU", "Each later one, CPU", "On the clock"],
  [
    ["Bare", ...bare],
    ["Confined", ...(await measure({ sandbox: true }))],
    ["Confined and journalled", ...both],
  ],
);
console.log(verdict(`At most ${TARGET_MS} ms added to each later command`, both[1] - bare[1] <= TARGET_MS));
