import { cpus } from "node:os";
import type { Llama } from "./llama.js";

/** The system counts idle time in steps of 10 ms, so a shorter interval says little. */
const INTERVAL_MS = 400;
/** After a longer pause, what the machine did meanwhile is no guide. */
const PAUSE_MS = 50;

/** Cores' worth of time over one interval. */
export interface Load {
  own: number;
  idle: number;
}

/** Fewer threads when other programs take cores from them, and more again once cores stand idle. */
export function nextThreads(threads: number, most: number, { own, idle }: Load): number {
  if (idle < 0.3 && own < threads - 0.4) return Math.max(1, Math.floor(own));
  return Math.min(most, threads + Math.floor(idle + 0.3));
}

export type Pacer = <T>(batch: () => Promise<T>) => Promise<T>;

/**
 * Runs batches on as many threads as there are free cores. llama.cpp's threads spin until the slowest has finished
 * each step, so one that shares its core with a build or a test run slows the model down many times over.
 */
export function createPacer(llama: Pick<Llama, "maxThreads">): Pacer {
  const most = llama.maxThreads;
  let start = sample();
  let lastBatch = -Infinity;
  return async (batch) => {
    if (performance.now() - lastBatch > PAUSE_MS) start = sample();
    const result = await batch();
    if (performance.now() - start.wall >= INTERVAL_MS) {
      const end = sample();
      const share = (kind: keyof Load) => Math.max(0, end[kind] - start[kind]) / (end.wall - start.wall);
      // Some sandboxes report no idle time at all, and the threads could then never come back.
      if (end.idle > 0)
        llama.maxThreads = nextThreads(llama.maxThreads, most, { own: share("own"), idle: share("idle") });
      start = end;
    }
    lastBatch = performance.now();
    return result;
  };
}

function sample(): Load & { wall: number } {
  const { user, system } = process.cpuUsage();
  const idle = cpus().reduce((sum, { times }) => sum + times.idle, 0);
  return { wall: performance.now(), own: (user + system) / 1000, idle };
}
