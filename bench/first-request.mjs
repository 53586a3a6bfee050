// How long a run in a tree with no index takes to send its first request, and then to get an answer from `search`.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { pythonSource, scratchFolder } from "./support/cache.mjs";
import { printHardware, verdict } from "./support/report.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const TARGET_SECONDS = 3;
const REPLIES = [
  "open django/db/models/query.py::QuerySet.filter\ngrep def _filter_or_exclude\nrun ls",
  "search combine querysets",
  "callers QuerySet._filter_or_exclude",
  "done It is in QuerySet.",
];

const [tree, config] = [scratchFolder(), scratchFolder()];
cpSync(pythonSource("Django", "4.2"), tree, { recursive: true });
const script = join(config, "replies.json");
writeFileSync(script, JSON.stringify(REPLIES));

const started = performance.now();
const flags = ["--model", `script/${script}`, "--lead", "model", "--window", "16384", "--yes", "--events"];
const run = execa(process.execPath, [CLI, "run", "How are querysets filtered?", ...flags], {
  cwd: tree,
  env: { XDG_CONFIG_HOME: config },
  stdin: "ignore",
});
let first;
for await (const line of createInterface(run.stdout)) {
  const { type, verb, refused, output } = JSON.parse(line);
  const seconds = (performance.now() - started) / 1000;
  if (refused) throw new Error(`${verb} was refused: ${output}`);
  if (type === "action") console.log(`${verb} answered after ${seconds.toFixed(1)} s`);
  if (type !== "prompt" || first !== undefined) continue;
  first = seconds;
  console.log(verdict(`First request after ${first.toFixed(1)} s`, first <= TARGET_SECONDS));
}
await run;
printHardware();
