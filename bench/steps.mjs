// The harness's own CPU time for a step, early and late in a long run, on Linux. Usage: node bench/steps.mjs TREE
// The calls are made up, in the mix of recorded runs: of twenty, fourteen commands, four reads, a search and an edit.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { customModel, openProject } from "../dist/index.js";
import { listFiles } from "../dist/workspace/listing.js";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const STEPS = 310;
const CYCLE = 20;
const TARGET_SECONDS = 0.3;

const project = openProject(process.argv[2]);
const textOf = (path) => readFileSync(join(project.tree.root, path), "utf8");
const files = listFiles(project.tree).files.filter(
  (path) => /^(?!tests).*\.py$/.test(path) && /^def /m.test(textOf(path)),
);

function callAt(step) {
  const path = files[Math.floor(step / 4) % files.length];
  const [line, name] = /^def (\w+).*/m.exec(textOf(path));
  if (step % CYCLE === 7) return ["edit", { path, edits: [{ oldText: line, newText: `${line}  # ${step}` }] }];
  if (step % CYCLE === 13) return ["search", { query: name.replaceAll("_", " ") }];
  if (step % 5 === 0) return ["read", { path }];
  return [
    "bash",
    { command: step % 2 ? `sed -n ${step % 40},${(step % 40) + 50}p ${path}` : `grep -n -A${step % 9} 'def ' ${path}` },
  ];
}

/** Of this process, and of all its children that have ended. */
function cpuSeconds() {
  const ticks = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(11, 15);
  return ticks.reduce((sum, one) => sum + Number(one), 0) / 100;
}

const clock = [];
async function* reply() {
  const step = clock.push(cpuSeconds());
  if (step > STEPS) return yield "Done.";
  const [name, args] = callAt(step);
  yield { name, arguments: JSON.stringify(args) };
}

await project.index();
const { resets, telemetry } = await project.run("Look through the code", {
  model: customModel({ name: "steps", window: 8192, supportsTools: true, reply }),
  settings: { test: "true", maxSteps: STEPS + 5 },
  dryRun: true,
  confirm: async () => true,
});
if (clock.length <= STEPS) throw new Error(`The run ended after ${clock.length} steps.`);
const around = (step) => (clock[step + CYCLE / 2] - clock[step - CYCLE / 2]) / CYCLE;
const rows = [
  ["Steps 1 to 20", around(10)],
  ["Steps 291 to 310", around(300)],
  ["The whole run, with its end", (cpuSeconds() - clock[0]) / STEPS],
];
printTable(
  ["", "CPU seconds a step"],
  rows.map(([label, seconds]) => [label, seconds.toFixed(2)]),
);
console.log(`${telemetry.usefulActions} of ${telemetry.actions} calls gave something new, over ${resets} resets.`);
console.log(
  verdict(
    `At most ${TARGET_SECONDS}`,
    rows.every(([, seconds]) => seconds <= TARGET_SECONDS),
  ),
);
printHardware();
