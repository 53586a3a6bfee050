// Fits the weights by which line repair orders its doubts. bench/README.md has the method.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fit } from "../dist/lab/ranker/fit.js";
import { readTasks } from "../dist/lab/tasks/read.js";
import { DOUBT_WEIGHTS } from "../dist/repair/lines/doubt-weights.js";
import { measureDoubts } from "../dist/repair/lines/doubts.js";
import { editsFrom } from "../dist/repair/lines/edits.js";
import { PRIOR } from "./doubts/prior.mjs";
import { readingsOf } from "./doubts/readings.mjs";
import { rememberingScorer } from "./doubts/scorer.mjs";
import { printTable } from "./support/report.mjs";

const RECIPE = { units: 0, epochs: 60, rate: 0.05, decay: 0.3, members: 1, absence: () => 0 };
const TRAITS = Object.keys(DOUBT_WEIGHTS);
const DEPTHS = [1, 8, 24, 64, 120, Infinity];

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    work: { type: "string" },
    each: { type: "string" },
    ranks: { type: "boolean" },
  },
});
if (!flags.model || !flags.work || files.length < 2) {
  throw new Error(
    "Usage: fit-doubts.mjs --model MODEL --work DIR [--each N] TASKS TASKS…, with a file for each package",
  );
}
const scorer = rememberingScorer(flags.model, join(flags.work, "answers.jsonl"));
const essence = (lines) => lines.join("").replaceAll("'", '"').replace(/\s/g, "");

/** Whether a doubt gives the sound code back. The model finishes only lines that begin as a sound one does. */
async function restores({ task, lines, fileLines, sound, preamble, text }, doubt) {
  const [{ line, remove }] = task.faults;
  const wanted = sound.slice(line - 1, line + remove);
  const edits = await editsFrom(lines, doubt, async (written) => {
    const start = text.slice(0, doubt.offset) + written;
    const begun = start.trimEnd().split("\n").at(-1);
    const isNear = lines[start.split("\n").length - 1]?.number >= line - 2;
    if (!isNear || !wanted.some((one) => one.startsWith(begun))) return undefined;
    return (await scorer.finishLine(preamble + start, 40)).text;
  });
  const near = edits.filter(({ number }) => Math.abs(number - line) <= 3);
  return near.some(({ number, lines }) => essence(fileLines.toSpliced(number - 1, 1, ...lines)) === essence(sound));
}

const scoresOf = (doubts, weights) =>
  doubts.map(({ traits }) => TRAITS.reduce((sum, name) => sum + (weights[name] ?? 0) * (traits[name] ?? 0), 0));

async function lessonOf(reading) {
  const { tokens } = await scorer.score(reading.preamble, `${reading.text}\n`);
  const doubts = measureDoubts(reading, tokens);
  const among = [];
  for (const [at, doubt] of doubts.entries()) if (await restores(reading, doubt)) among.push(at);
  const rows = [...doubts, { traits: { none: 1 } }];
  const columns = new Map(TRAITS.map((name) => [name, rows.map(({ traits }) => traits[name] ?? 0)]));
  const targets = [{ among: among.length > 0 ? among : [doubts.length], weight: 1 }];
  return { task: reading.task, doubts, among, columns, base: scoresOf(rows, PRIOR), count: rows.length, targets };
}

function weightsFrom(lessons) {
  const { linear, scales } = fit(lessons, TRAITS, RECIPE);
  return Object.fromEntries(TRAITS.map((name, at) => [name, +(PRIOR[name] + linear[at] / scales[at]).toFixed(2)]));
}

/** The place of the first doubt that restores the code, from 1; NaN if none does. */
function placeOf({ doubts, among }, weights) {
  const scores = scoresOf(doubts, weights);
  const best = Math.max(...among.map((at) => scores[at]));
  return among.length > 0 ? scores.filter((score) => score >= best).length : Number.NaN;
}

const packages = [];
for (const file of files) {
  const lessons = [];
  const tasks = readTasks(file).slice(0, Number(flags.each ?? Infinity));
  for (const reading of await readingsOf(tasks, flags.work)) lessons.push(await lessonOf(reading));
  packages.push(lessons);
}
await scorer.close();

const all = packages.flat();
const heldOut = packages.flatMap((own) => {
  const weights = weightsFrom(all.filter((lesson) => !own.includes(lesson)));
  return own.map((lesson) => placeOf(lesson, weights));
});
const orders = {
  "By probabilities alone": all.map((lesson) => placeOf(lesson, { surprise: 1, doubt: -2 })),
  "By the prior": all.map((lesson) => placeOf(lesson, PRIOR)),
  "Fitted without the package": heldOut,
};
if (flags.ranks) for (const [at, { task }] of all.entries()) console.log(task.id, task.kind, heldOut[at]);
printTable(
  [`Of ${all.length} bugs, restored within`, ...DEPTHS.map(String)],
  Object.entries(orders).map(([name, places]) => [
    name,
    ...DEPTHS.map((depth) => String(places.filter((place) => place <= depth).length)),
  ]),
);
console.log(weightsFrom(all));
