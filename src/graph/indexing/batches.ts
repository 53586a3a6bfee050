import { availableParallelism } from "node:os";
import { setImmediate as breathe } from "node:timers/promises";
import type { Tree } from "../../workspace/tree.js";
import { compileUnoptimized, unoptimizedModules } from "../facts/syntax.js";
import { entryFor } from "../languages/table.js";
import loadFiles, { type Loaded } from "./load.js";
import { type Suspect, workOf } from "./scan.js";

const BATCH_BYTES = 400_000;
const BATCH_FILES = 100;
/** Each worker compiles the parser afresh, which pays only with this much to read. */
const BYTES_PER_WORKER = 2_000_000;
/** Past this, the one thread that writes cannot keep up, and each worker still costs its memory. */
const MAX_WORKERS = 8;

/** The built file, also when this one runs from source: a worker cannot load TypeScript. */
const WORKER = new URL("../../../dist/graph/indexing/load.js", import.meta.url);

/** Reads and parses the files, in workers if there is enough to do. Batches arrive in the order of `suspects`. */
export async function* loadInBatches({ root }: Tree, suspects: Suspect[]): AsyncGenerator<Loaded[]> {
  const batches = batchesOf(suspects);
  const bytes = suspects.reduce((sum, suspect) => sum + workOf(suspect), 0);
  const shares = Math.floor(bytes / BYTES_PER_WORKER);
  // One core is left for the thread that writes, and for V8's compiler and collector.
  const workers = Math.max(1, Math.min(availableParallelism() - 1, MAX_WORKERS, shares));
  if (shares < 2) {
    for (const batch of batches) {
      yield await loadFiles({ root, suspects: batch });
      await breathe();
    }
    return;
  }

  for (const entry of new Set(suspects.map(({ path }) => entryFor(path))))
    if (entry?.hasHugeLexer) compileUnoptimized(entry.grammar);
  const { Tinypool } = await import("tinypool");
  const pool = new Tinypool({ filename: WORKER.href, minThreads: workers, maxThreads: workers, execArgv: [] });
  const running: Promise<Loaded[]>[] = [];
  try {
    for (const batch of batches) {
      const result = pool.run({ root, suspects: batch, modules: unoptimizedModules });
      // Its failure is raised when its turn comes, or not at all if the refresh has ended by then.
      result.catch(() => {});
      // Only a few batches run ahead of the writer, which bounds memory.
      if (running.push(result) > 3 * workers) yield* running.splice(0, 1);
    }
    yield* running;
  } finally {
    await Promise.allSettled(running);
    await pool.destroy();
  }
}

function batchesOf(suspects: Suspect[]): Suspect[][] {
  const batches: Suspect[][] = [];
  let bytes = 0;
  for (const suspect of suspects) {
    const last = batches.at(-1);
    if (last && last.length < BATCH_FILES && bytes < BATCH_BYTES) {
      last.push(suspect);
    } else {
      batches.push([suspect]);
      bytes = 0;
    }
    bytes += workOf(suspect);
  }
  return batches;
}
