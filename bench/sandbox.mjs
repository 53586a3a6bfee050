// What confining and journalling a command adds to it. Usage: node bench/sandbox.mjs TREE [--times N]

import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { revertChange } from "../dist/memory/journal.js";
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
  options: { times: { type: "string", default: "21" } },
});
const tree = openTree(positionals[0]);
const options = { timeoutSeconds: 60, logFile: stateFile(tree, "bench.log") };

async function run(command) {
  const { exitCode, output } = await runShell(tree, command, options);
  if (exitCode !== 0) throw new Error(`${command} failed: ${output}`);
}

/** The first time, and the median of the rest, in milliseconds. */
async function time(work) {
  const times = [];
  for (let turn = 0; turn <= Number(values.times); turn++) {
    const started = performance.now();
    const tidy = await work();
    times.push(Math.round(performance.now() - started));
    tidy?.();
  }
  const [first, ...rest] = times;
  return [first, rest.sort((one, other) => one - other)[rest.length >> 1]];
}

const measure = (sandbox, command) =>
  withWriter(tree, console.warn, (memory) =>
    withSandbox(tree, { sandbox }, () => {
      rmSync(stateFile(tree, "snapshot"), { recursive: true, force: true });
      const { id } = createRun(memory, "run", "benchmark", {});
      return time(async () => {
        const { change } = await journalled(memory, id, () => run(command));
        return () => change && revertChange(memory, change.id);
      });
    }),
  );

printHardware();
await withSandbox(tree, { sandbox: true }, async ({ summary }) => console.log(summary));
console.log(`${listFiles(tree).files.length} files.\n`);
const bare = await time(() => run("true"));
const confined = await measure(true, "true");
printTable(
  ["Command, in ms", "First of a run", "Median of the rest"],
  [
    ["`true`, bare", ...bare],
    ["`true`, confined and journalled", ...confined],
    ["One that makes a file, confined and journalled", ...(await measure(true, "echo > made-by-benchmark"))],
    ["`true`, journalled with no sandbox", ...(await measure(false, "true"))],
  ],
);
console.log(verdict(`At most ${TARGET_MS} ms added`, confined[1] - bare[1] <= TARGET_MS));
