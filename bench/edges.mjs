import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openGraph } from "../dist/graph/graph.js";
import { goCase } from "./edges/go.mjs";
import { pythonCase } from "./edges/python.mjs";
import { score } from "./edges/score.mjs";
import { typescriptCase } from "./edges/typescript.mjs";
import { cached, scratchFolder } from "./support/cache.mjs";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const TARGET = { precision: 0.97, recall: 0.7 };

/** jedi is itself a heuristic, so its figures are reported and held to no target. */
const CASES = [
  { ...typescriptCase("rxjs", "7.8.2"), target: TARGET },
  { ...typescriptCase("zod", "4.6.7"), target: TARGET },
  { ...goCase("github.com/yuin/goldmark", "v1.7.8"), target: TARGET },
  pythonCase("click", "8.1.8"),
];

/** An oracle's answer is kept until the scripts that ask change. */
function hashOf(scripts) {
  const text = scripts.map((name) => readFileSync(new URL(`edges/${name}`, import.meta.url), "utf8")).join("");
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

async function resultOf({ name, version, scripts, copyTo, ask, edgeKinds }) {
  const root = scratchFolder();
  copyTo(root);
  const kept = cached(`answer ${name}@${version} ${hashOf(scripts)}`, (folder) =>
    writeFileSync(join(folder, "calls.json"), JSON.stringify(ask(root))),
  );
  const graph = openGraph({ root });
  try {
    await graph.refresh();
    return score(graph, JSON.parse(readFileSync(join(kept, "calls.json"), "utf8")), edgeKinds);
  } finally {
    graph.close();
  }
}

function row({ name, version, oracle, target }, { claimed, owed, wrong, missing }) {
  const [precision, recall] = [1 - wrong.length / claimed, 1 - missing.length / owed];
  const isMet = precision >= target?.precision && recall >= target?.recall;
  return [
    `${name} ${version}`,
    oracle,
    `${precision.toFixed(3)} of ${claimed}`,
    `${wrong.filter(({ isUndecided }) => isUndecided).length} of ${wrong.length}`,
    `${recall.toFixed(3)} of ${owed}`,
    target ? verdict(`${target.precision}, ${target.recall}`, isMet) : "",
  ];
}

function printFaults({ name }, { wrong, missing }) {
  for (const { pair, isUndecided } of wrong) console.log(`${name} ${isUndecided ? "undecided" : "wrong"} ${pair}`);
  for (const { pair, line } of missing) console.log(`${name} missing ${pair} (line ${line})`);
}

const { values: flags, positionals } = parseArgs({ options: { faults: { type: "boolean" } }, allowPositionals: true });
const names = CASES.map(({ name }) => name);
if (!positionals.every((name) => names.includes(name))) throw new Error(`Choose from: ${names.join(", ")}.`);

const rows = [];
for (const each of CASES.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
  const result = await resultOf(each);
  if (flags.faults) printFaults(each, result);
  rows.push(row(each, result));
}
printTable(
  ["Package", "Oracle", "Precision", "Wrong edges that the oracle could not decide", "Recall", "Target"],
  rows,
);
printHardware();
