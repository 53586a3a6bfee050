import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { codegraph, databaseSize, keyhole, measure } from "./speed/tools.mjs";
import { pythonSource, scratchFolder } from "./support/cache.mjs";
import { printHardware, printTable, verdict } from "./support/report.mjs";

const TASK = readFileSync(new URL("speed/task.txt", import.meta.url), "utf8");
const EDITED = "django/db/models/query.py";
const EDITED_AT = "    def _filter_or_exclude(self, negate, args, kwargs):\n";
/** An index reads again any file that was written a moment ago, so a fresh copy must age first. */
const SETTLE_MS = 2500;
const COPIES = 10;

const EDITS = {
  body: (round) => `${EDITED_AT}        self._not_support_combined_queries("filter${round}")\n`,
  method: (round) => `    def _reordered${round}(self):\n        return self._chain().order_by()\n\n${EDITED_AT}`,
};

const seconds = (value) => `${value.toFixed(2)} s`;
const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The title, the figure, how to write it, and the most that Keyhole's may be as a share of codegraph's. */
const ROWS = [
  ["Cold index, CPU", "cold", seconds, 0.35],
  ["First refresh after it, CPU", "first", seconds, 0.12],
  ["Refresh after a changed method body, CPU", "body", seconds, 0.15],
  ["Refresh after a new method, CPU", "method", seconds, 0.15],
  ["Search with a full issue, CPU", "search", seconds, 0.4],
  ["Peak memory", "peak", mebibytes, 0.6],
  ["Database size", "size", mebibytes, 0.6],
];

async function copyOf(source, folders = ["."]) {
  const tree = join(scratchFolder(), "tree");
  const filter = (path) => ![".keyhole", ".git"].includes(basename(path));
  for (const folder of folders) cpSync(source, join(tree, folder), { recursive: true, filter });
  await sleep(SETTLE_MS);
  return tree;
}

async function figuresOf(tool, source, runs) {
  console.error(`Measuring ${tool.name}`);
  const tree = await copyOf(source);
  const repeat = (step) => Array.from({ length: runs }, (_, round) => step(round));
  const refreshAfter = (edit) => (round) => {
    const file = join(tree, EDITED);
    writeFileSync(file, readFileSync(file, "utf8").replace(EDITED_AT, edit(round)));
    const cost = measure(tool, tool.refresh, tree);
    if (!tool.sawOneChange(cost.output)) throw new Error(`${tool.name} did not report the edit:\n${cost.output}`);
    return cost;
  };

  const cold = measure(tool, tool.index, tree);
  const size = databaseSize(tool, tree);
  const first = refreshAfter(EDITS.body)("first");
  const search = repeat(() => measure(tool, tool.search(TASK), tree));
  const body = repeat(refreshAfter(EDITS.body));
  const method = repeat(refreshAfter(EDITS.method));
  const cpu = (costs) => median(costs.map((cost) => cost.cpu));
  const peak = Math.max(...[cold, first, ...search, ...body, ...method].map((cost) => cost.peak));
  return { cold: cold.cpu, first: first.cpu, body: cpu(body), method: cpu(method), search: cpu(search), peak, size };
}

async function compare(source, { alone, runs }) {
  const [ours, theirs] = [keyhole(), alone ? undefined : codegraph()];
  const our = await figuresOf(ours, source, runs);
  const their = theirs && (await figuresOf(theirs, source, runs));
  printTable(
    [`Django 4.2, medians of ${runs}`, ours.name, ...(theirs ? [theirs.name, "Ratio", "Target"] : [])],
    ROWS.map(([title, figure, write, most]) => {
      if (!their) return [title, write(our[figure])];
      const ratio = our[figure] / their[figure];
      return [title, write(our[figure]), write(their[figure]), ratio.toFixed(3), verdict(`≤ ${most}`, ratio <= most)];
    }),
  );
}

async function scale(source) {
  const tool = keyhole();
  const folders = Array.from({ length: COPIES }, (_, at) => `copy${at}`);
  const one = measure(tool, tool.index, await copyOf(source, folders.slice(0, 1)));
  const all = measure(tool, tool.index, await copyOf(source, folders));
  const row = (title, figure, write, target) => {
    const ratio = figure(all) / figure(one);
    return [title, write(figure(one)), write(figure(all)), ratio.toFixed(1), target(ratio)];
  };
  const inProportion = (ratio) => verdict("≤ 12 times", ratio <= 12);
  printTable(
    ["Cold index", "One copy", `${COPIES} copies`, "Ratio", "Target"],
    [
      row(
        "Files",
        ({ output }) => JSON.parse(output).files,
        String,
        () => "",
      ),
      row("CPU", ({ cpu }) => cpu, seconds, inProportion),
      row("Wall clock", ({ wall }) => wall, seconds, inProportion),
      row(
        "Peak memory",
        ({ peak }) => peak,
        mebibytes,
        () => verdict("< 1.5 GB", all.peak < 1.5e9),
      ),
    ],
  );
}

const { values: flags } = parseArgs({
  options: {
    alone: { type: "boolean" },
    scale: { type: "boolean" },
    tree: { type: "string" },
    runs: { type: "string", default: "5" },
  },
});
if (flags.tree && !flags.scale) throw new Error("--tree goes with --scale: the edits and the task are Django's.");
if (!/^\d*[13579]$/.test(flags.runs)) throw new Error("--runs must be an odd number, so that it has a median.");

const source = flags.tree ?? pythonSource("Django", "4.2");
await (flags.scale ? scale(source) : compare(source, { alone: flags.alone, runs: Number(flags.runs) }));
printHardware();
