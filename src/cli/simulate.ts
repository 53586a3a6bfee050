import { join } from "node:path";
import { learnedWith } from "../context/policies/learned.js";
import { POLICY_NAMES, policyNamed } from "../context/policies.js";
import { KeyholeError } from "../errors.js";
import type { Axes } from "../lab/bench/grid.js";
import { retentionChart, retentionTable, summariseRetention } from "../lab/retention/report.js";
import { simulate } from "../lab/retention/simulate.js";
import { loadLearned } from "../search/learned.js";
import { setUpSearch } from "../search/setup.js";
import type { Answer, Call } from "./command.js";
import { benchOf, chosenTasks, type LabFlags, requireApproval, save, shardName } from "./lab.js";
import { settingsOf } from "./settings.js";
import { counted, plain, warn } from "./terminal.js";
import { visiting } from "./visiting.js";

export type SimulateFlags = LabFlags & Axes & { budget?: number[] };

const BUDGETS = [1000, 2000];
const OF_RUNS = [
  "model",
  "window",
  "lead",
  "reset",
  "handoff",
  "protocol",
  "without",
  "control",
  "resample",
  "file",
  "scope",
];

/** `ablate --simulate`. */
export async function simulateRetention(call: Call<SimulateFlags>): Promise<Answer> {
  const { tree, flags, signal } = call;
  const misplaced = OF_RUNS.find((name) => name in flags);
  if (misplaced)
    throw new KeyholeError("input", `--simulate makes no run, so --${misplaced} has no use. Leave it out.`);
  const settings = settingsOf({ tree, flags: { ...flags, policy: undefined } });
  // The copies have no weights of their own, and it is this tree's that are to be measured.
  const policyOf = (name: string) => (name === "learned" ? learnedWith(() => loadLearned(tree)) : policyNamed(name));
  const policies = new Map((flags.policy ?? POLICY_NAMES).map((name) => [name, policyOf(name)]));
  const tasks = chosenTasks(call);
  const options = visiting(call, settings, tasks);
  await requireApproval(call, tasks);
  const { out } = benchOf(call, tasks);

  const setup = await setUpSearch(tree, settings, warn, signal);
  const budgets = [...new Set(flags.budget ?? BUDGETS)];
  const { rows, skipped } = await simulate(tasks, { ...options, policies, budgets, setup });
  for (const { id, reason } of skipped) warn(`${id} is left out. ${plain(reason)}`);
  if (rows.length === 0 && tasks.length > 0) throw new KeyholeError("input", "No task could be simulated.");

  const cells = summariseRetention(rows);
  const table = retentionTable(cells) + (skipped.length > 0 ? `\nLeft out: ${counted(skipped.length, "task")}.\n` : "");
  const contents = {
    "retention.jsonl": rows,
    "retention.md": `${table}\n![retention](${shardName(flags, "retention.svg")})\n`,
    "retention.svg": retentionChart(cells),
  };
  const files = Object.entries(contents).map(([name, content]) => save(join(out, shardName(flags, name)), content));
  return {
    json: { tasks: tasks.length - skipped.length, cells, skipped, out, files },
    text: plain(`${table}\nWrote retention.jsonl, retention.md and retention.svg in ${out}`),
  };
}
