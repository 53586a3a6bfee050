import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Command } from "commander";
import { collectExamples } from "../lab/ranker/collect.js";
import type { Example } from "../lab/ranker/example.js";
import { trainRanker } from "../lab/ranker/train.js";
import { heldOutRankers, meanAccuracies } from "../lab/ranker/validate.js";
import { openEmbedder } from "../model/embed/open.js";
import type { Ranker } from "../search/ranker.js";
import { ALL_SIGNALS, DEFAULT_SIGNALS, type SignalName } from "../search/signals.js";
import { say, status } from "./terminal.js";

const program = new Command("npm run train:ranker --")
  .description("Retrain the ranker's weights")
  .argument("<cases...>", "JSONL files of real issues, of seeded bugs, and of repositories whose commits to mine")
  .requiredOption("--clones <dir>", "holds a git directory for each repository, as OWNER+NAME")
  .requiredOption("--work <dir>", "where trees and examples are kept")
  .option("--out <file>", "where the weights go", "assets/ranker.json")
  .option("--held-out <dir>", "also write, and score, weights for each repository that were trained without it")
  .option("--ablate", "also score with each signal switched the other way")
  .parse();
const flags = program.opts<{ clones: string; work: string; out: string; heldOut?: string; ablate?: boolean }>();

const workshop = { ...flags, embedder: await openEmbedder("default") };
const sets = new Map<string, Example[]>();
for (const file of program.args) sets.set(basename(file), await collectExamples(file, workshop, status));
const examples = [...sets.values()].flat();

const save = (file: string, ranker: Ranker) => writeFileSync(file, `${JSON.stringify(ranker)}\n`);
save(flags.out, trainRanker(examples, DEFAULT_SIGNALS));
say(`Wrote ${flags.out}`);

function validate(label: string, signals: readonly SignalName[]): Map<string, Ranker> {
  const rankers = heldOutRankers(examples, signals);
  for (const [cases, set] of sets) {
    const scores = meanAccuracies(
      set.filter(({ kind }) => kind !== "lookup"),
      rankers,
    );
    process.stdout.write(`${JSON.stringify({ signals: label, cases, ...scores })}\n`);
  }
  return rankers;
}

if (flags.heldOut) {
  mkdirSync(flags.heldOut, { recursive: true });
  for (const [repository, ranker] of validate("default", DEFAULT_SIGNALS)) {
    save(join(flags.heldOut, `${repository.replace("/", "+")}.json`), ranker);
  }
}
for (const signal of flags.ablate ? ALL_SIGNALS : []) {
  if (DEFAULT_SIGNALS.includes(signal))
    validate(
      `without ${signal}`,
      DEFAULT_SIGNALS.filter((one) => one !== signal),
    );
  else validate(`with ${signal}`, [...DEFAULT_SIGNALS, signal]);
}
