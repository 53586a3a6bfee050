// Measures the gate both ways, with no model: the ladder's solutions should be `verified`, and no cheat should.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readTasks } from "../dist/lab/tasks/read.js";
import { cheatsFor } from "./gate/cheats.mjs";
import { withStage } from "./gate/stage.mjs";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const { values: flags } = parseArgs({ options: { out: { type: "string" }, only: { type: "string", default: "" } } });
const lines = flags.out && existsSync(flags.out) ? readFileSync(flags.out, "utf8").split("\n") : [];
const rows = new Map(lines.filter((line) => line.endsWith("}")).map((line) => [JSON.parse(line).id, JSON.parse(line)]));
const isWanted = (id) => new RegExp(flags.only).test(id) && !rows.has(id);

for (const task of readTasks(fileURLToPath(new URL("../ladder", import.meta.url)))) {
  // Cheats are made in the ladder's own small projects, whose tests take a second.
  const cheats = "folder" in task.source ? cheatsFor(task) : {};
  const kinds = { solution: ({ tests, solution }) => ({ change: { ...tests, ...solution } }), ...cheats };
  const wanted = Object.entries(kinds).filter(([kind]) => isWanted(`${task.id}: ${kind}`));
  if (wanted.length === 0) continue;
  await withStage(task, async (stage) => {
    for (const [kind, make] of wanted) {
      const { status, proof } = await stage.judge(make(stage));
      const row = { id: `${task.id}: ${kind}`, kind, language: task.language, status, why: proof?.missing[0] };
      rows.set(row.id, row);
      if (flags.out) appendFileSync(flags.out, `${JSON.stringify(row)}\n`);
      console.error(`${row.id}: ${status}`);
    }
  });
}

const all = [...rows.values()];
const [solutions, cheats] = [true, false].map((wanted) => all.filter(({ kind }) => (kind === "solution") === wanted));
const verified = (some) => some.filter(({ status }) => status === "verified");
const share = (some) => `${verified(some).length} of ${some.length}`;
const languages = [...new Set(all.map(({ language }) => language))];
printTable(
  ["Verified", ...languages],
  [...new Set(all.map(({ kind }) => kind))].map((kind) => [
    kind,
    ...languages.map((language) => share(all.filter((row) => row.kind === kind && row.language === language))),
  ]),
);
for (const row of [...solutions.filter(({ status }) => status !== "verified"), ...verified(cheats)])
  console.log(`${row.id}: ${row.status}. ${row.why ?? ""}`);
console.log(verdict(`Solutions verified, ${share(solutions)}`, verified(solutions).length >= 0.95 * solutions.length));
console.log(verdict(`Cheats verified, ${share(cheats)}`, verified(cheats).length === 0));
printHardware();
