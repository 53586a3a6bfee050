import { join } from "node:path";
import { KeyholeError } from "../../errors.js";
import { type Results, runBench } from "../../lab/bench/bench.js";
import { comparisonCharts, comparisonTable } from "../../lab/bench/comparison.js";
import { type Axes, type Cell, cellsOf } from "../../lab/bench/grid.js";
import { summarise } from "../../lab/bench/summary.js";
import { type Answer, type Call, EXIT } from "../command.js";
import {
  benchOf,
  caveatsOf,
  chosenTasks,
  conditionsOf,
  exitFor,
  type LabFlags,
  namedModel,
  requireApproval,
  save,
  shardName,
} from "../lab.js";
import { counted, digits, err, plain, say, warn } from "../terminal.js";

type AblateFlags = LabFlags & Axes & { control?: boolean; simulate?: boolean; budget?: number[] };
type Measured = Cell & Results & { isControl?: boolean };

export async function ablate(call: Call<AblateFlags>): Promise<Answer> {
  const { flags, signal } = call;
  if (flags.simulate) return (await import("../simulate.js")).simulateRetention(call);
  if (flags.budget) throw new KeyholeError("input", "--budget is for --simulate. For runs, give --window.");
  const { policy, window, lead, reset, handoff, protocol, without } = flags;
  if (flags.control && flags.shard) {
    throw new KeyholeError(
      "input",
      "The control's budget comes from all tasks. Merge the shards, then pass --control without --shard.",
    );
  }
  const tasks = chosenTasks(call);
  const cells = cellsOf({ policy, window, lead, reset, handoff, protocol, without });
  const [given = conditionsOf(call)] = cells.map(({ settings }) => conditionsOf(call, settings));
  await requireApproval(call, tasks);
  const bench = benchOf(call, tasks);
  const model = await namedModel(call, given);

  const measured: Measured[] = [];
  const measure = async (cell: Cell & { isControl?: boolean }) => {
    say(err.bold(plain(cell.label)));
    measured.push({ ...cell, ...(await runBench(bench, conditionsOf(call, { ...cell.settings, ...model }))) });
  };
  for (const cell of cells) await measure(cell);
  const control = flags.control && measured[0] && controlFor(measured[0]);
  if (control) await measure(control);

  const all = {
    rows: measured.flatMap(({ label, settings, rows }) => rows.map((row) => ({ cell: label, settings, ...row }))),
    errors: measured.flatMap(({ label, errors }) => errors.map((error) => ({ cell: label, ...error }))),
    left: measured.flatMap(({ left }) => left),
  };
  const entries = measured.map(({ label, settings, isControl, rows, cached }) => ({
    label,
    settings,
    isControl,
    cached,
    ...summarise(rows),
  }));
  const report = [comparisonTable("Setting", entries), ...caveatsOf(all)].join("\n");
  const charts = comparisonCharts(entries, `${counted(tasks.length, "task")}, ${flags.seconds} s each, ${model.model}`);
  const images = Object.keys(charts).map((name) => `\n![${name.replace(".svg", "")}](${shardName(flags, name)})\n`);
  const contents = { "ablation.jsonl": all.rows, "ablation.md": report + images.join(""), ...charts };
  const files = Object.entries(contents).map(([name, content]) =>
    save(join(bench.out, shardName(flags, name)), content),
  );
  return {
    json: { tasks: tasks.length, cells: entries, errors: all.errors, out: bench.out, files },
    text: plain(`${report}\nWrote ablation.jsonl, ablation.md and ${images.length} charts in ${bench.out}`),
    exit: exitFor(all, signal) || (flags.control && !control ? EXIT.no : EXIT.done),
  };
}

/** Plain resampling, with the tokens that a run of this cell spent on average. */
function controlFor({ label, settings, rows, left }: Measured) {
  const maxTokens = Math.ceil(rows.reduce((sum, { tokens }) => sum + tokens, 0) / rows.length);
  if (left.length === 0 && maxTokens > 0) {
    return {
      label: `resampling, ${digits(maxTokens)} tokens`,
      settings: { ...settings, resample: true, maxTokens },
      isControl: true,
    };
  }
  warn(`There is no control, since "${label}" has not given it a budget.`);
  return undefined;
}
