import { join } from "node:path";
import { KeyholeError } from "../../errors.js";
import { withMemory } from "../../memory/memory.js";
import { runFile } from "../../memory/run-log.js";
import { listRuns } from "../../memory/runs.js";
import { redact } from "../../secrets.js";
import type { Tree } from "../../workspace/tree.js";
import { FILES, storedRows } from "../bench/results.js";
import { readRunEvents } from "../run-events.js";
import { conversationsOf, type Turn } from "./examples.js";

/** The event logs of a tree's verified runs, oldest first. One that was undone is no longer verified. */
export function logsOfTree(tree: Tree, warn: (text: string) => void): Promise<string[]> {
  return withMemory(tree, warn, (memory) =>
    listRuns(memory)
      .filter(({ status }) => status === "verified")
      .map(({ id }) => runFile(tree, id, "events.jsonl"))
      .reverse(),
  );
}

/** Those of a bench's runs that were verified, and that the judge found solved too. */
export function logsOfBench(out: string): string[] {
  const rows = storedRows(out);
  if (rows.length === 0) throw new KeyholeError("input", `${out} holds no results. Name the --out folder of a bench.`);
  return rows
    .filter(({ status, solved }) => status === "verified" && solved)
    .map(({ folder }) => join(out, folder, FILES.events));
}

/** Rows for fine-tuning. The cells of a grid often have the same conversation, which is given once. */
export function examplesOf(logs: string[]): { messages: Turn[] }[] {
  const examples = logs
    .flatMap((log) => conversationsOf(readRunEvents(log)))
    .map((turns) => ({ messages: turns.map((turn) => ({ ...turn, content: redact(turn.content) })) }));
  return [...new Map(examples.map((example) => [JSON.stringify(example), example])).values()];
}
