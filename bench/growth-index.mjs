// How the CPU time of indexing one file grows with its length, for each language and each way of being long.
// Usage: node bench/growth-index.mjs [EXTENSION…] [SHAPE…]
import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileOf, LANGUAGES, SHAPES } from "./growth-index/shapes.mjs";
import { scratchFolder } from "./support/cache.mjs";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const [SMALL, LARGE] = [1500, 6000];
/** Four times the lines take four times as long if growth is linear, and sixteen times if it is quadratic. */
const MOST_GROWTH = 8;
/** Below this, the ratio is mostly noise. */
const NEGLIGIBLE_SECONDS = 0.4;
const PATIENCE_MS = 20_000;

if (process.send) process.on("message", async (task) => process.send(await measure(task)));
else await report(process.argv.slice(2));

async function measure({ extension, shape, root }) {
  const { openGraph } = await import("../dist/graph/graph.js");
  const seconds = [];
  // The first file loads the grammar.
  for (const count of [10, SMALL, LARGE]) {
    writeFileSync(join(root, `long.${extension}`), fileOf(extension, shape, count));
    const graph = openGraph({ root, stateFolder: join(root, ".keyhole", String(count)) });
    const start = process.cpuUsage();
    const { skipped } = await graph.refresh();
    const { user, system } = process.cpuUsage(start);
    graph.close();
    if (skipped.length > 0) throw new Error(`The ${shape} file in ${extension} was skipped: ${skipped[0].reason}.`);
    seconds.push((user + system) / 1e6);
  }
  return seconds.slice(1);
}

async function report(wanted) {
  const chosen = (all) =>
    all.some((name) => wanted.includes(name)) ? all.filter((name) => wanted.includes(name)) : all;
  const shapes = chosen([...Object.keys(SHAPES), "markup"]);
  const rows = [];
  let misses = 0;
  for (const extension of chosen(Object.keys(LANGUAGES))) {
    const cells = [];
    for (const times of await timesOf(extension, shapes)) {
      const [small, large] = times ?? [];
      const isMiss = large === Infinity || (large > NEGLIGIBLE_SECONDS && large / small > MOST_GROWTH);
      const cell =
        large === Infinity ? "unfinished" : times ? `${large.toFixed(2)} ×${(large / small).toFixed(1)}` : "";
      cells.push(isMiss ? `**${cell}**` : cell);
      misses += Number(isMiss);
    }
    rows.push([extension, ...cells]);
    console.error(extension, cells.join(" | "));
  }
  printHardware();
  console.log(`CPU seconds for ${LARGE} repeats, and the ratio to those for ${SMALL}.\n`);
  printTable(["", ...shapes], rows);
  console.log(verdict(`No ratio above ${MOST_GROWTH} where it takes over ${NEGLIGIBLE_SECONDS} s`, misses === 0));
  process.exitCode = Number(misses > 0);
}

/** In a process of its own, which can be ended when a file takes too long. */
async function timesOf(extension, shapes) {
  const times = [];
  let child;
  for (const shape of shapes) {
    if (!fileOf(extension, shape, 2)) {
      times.push(undefined);
      continue;
    }
    child ??= fork(new URL(import.meta.url));
    child.send({ extension, shape, root: scratchFolder() });
    const [answer] = await once(child, "message", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => []);
    times.push(answer ?? [Infinity, Infinity]);
    if (answer) continue;
    child.kill("SIGKILL");
    child = undefined;
  }
  child?.disconnect();
  return times;
}
