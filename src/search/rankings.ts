import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { ifPossible } from "../errors.js";
import { SYMBOL_KINDS } from "../graph/terms.js";
import { runFile } from "../memory/run-log.js";
import type { Tree } from "../workspace/tree.js";
import { type Evidence, measured } from "./evidence.js";
import { columnsOf } from "./ranker.js";
import type { SearchOptions } from "./search.js";
import { ALL_SIGNALS, DEFAULT_SIGNALS } from "./signals.js";

/** The candidates of one ranking and their features: what `learn` needs once the code has changed. It holds no source. */
export const rankingSchema = z.object({
  format: z.literal(1),
  candidates: z.array(
    z.object({
      path: z.string(),
      name: z.string(),
      kind: z.enum(SYMBOL_KINDS),
      startLine: z.number(),
      endLine: z.number(),
    }),
  ),
  columns: z.record(z.string(), z.array(z.number())),
});

export type Ranking = z.infer<typeof rankingSchema>;

const DECIMALS = 1e3;

export function rankingOf(evidence: Evidence): Ranking {
  const round = (value: number) => Math.round(value * DECIMALS) / DECIMALS;
  return {
    format: 1,
    candidates: evidence.candidates.map(({ id: _, signature: __, ...place }) => place),
    columns: Object.fromEntries([...columnsOf(evidence)].map(([name, values]) => [name, Array.from(values, round)])),
  };
}

export const rankingFile = (tree: Tree, runId: string, step: number) =>
  runFile(tree, runId, `step-${step}-ranking.json.gz`);

/** The options that make the step in flight record a ranking by failing tests. A full disk costs only the record. */
export function recordingRanking(tree: Tree, runId: string, step: number): Pick<SearchOptions, "onEvidence"> {
  return {
    async onEvidence(scene, evidence) {
      if (!scene.query.failures?.length) return;
      const lacking = ALL_SIGNALS.filter((name) => !DEFAULT_SIGNALS.includes(name) && !evidence.features[name]);
      const features = { ...evidence.features, ...(await measured(scene, evidence.candidates, lacking)) };
      ifPossible(() => writeZipped(rankingFile(tree, runId, step), rankingOf({ ...evidence, features })));
    },
  };
}

export function writeZipped(file: string, value: object): void {
  writeFileSync(file, gzipSync(JSON.stringify(value)));
}

/** Undefined if the file is missing, cut short or of another format. */
export function readZipped<Value>(file: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(gunzipSync(readFileSync(file)).toString()));
  } catch {
    return undefined;
  }
}
