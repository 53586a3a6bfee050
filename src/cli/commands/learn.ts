import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { generateBugs } from "../../lab/generator/generate.js";
import { withIndexed } from "../../lab/ranker/example.js";
import { type Case, visitCases } from "../../lab/retention/cases.js";
import { faultyLines } from "../../lab/retention/faults.js";
import { FEWEST, type Learning, learnFrom, storedOutcomes, storeOutcome } from "../../lab/retention/learn.js";
import { observe } from "../../lab/retention/observe.js";
import { outcomesOfCase, outcomesOfRuns } from "../../lab/retention/outcomes.js";
import { readTasks } from "../../lab/tasks/read.js";
import { withAnyMemory } from "../../memory/fresh-graph.js";
import { LEARNED_FILE, loadLearned } from "../../search/learned.js";
import { loadRanker } from "../../search/ranker.js";
import type { Settings } from "../../settings/schema.js";
import { withRequiredSandbox } from "../../workspace/sandbox.js";
import { STATE_FOLDER } from "../../workspace/tree.js";
import { type Answer, type Call, EXIT } from "../command.js";
import { requireApproval } from "../lab.js";
import { settingsOf } from "../settings.js";
import { counted, plain, status, warn } from "../terminal.js";
import { visiting } from "../visiting.js";

interface Flags {
  generate?: number;
  seed: number;
  tasks?: string;
  test?: string;
  yes?: boolean;
}

export async function learn(call: Call<Flags>): Promise<Answer> {
  const { tree, flags } = call;
  const settings = settingsOf(call);
  const ranker = loadRanker(settings.ranker && resolve(tree.root, settings.ranker));
  // Damaged weights should be reported now, not after the tests have run.
  loadLearned(tree);
  if (flags.tasks !== undefined) await collectFromTasks(call, flags.tasks, settings);
  if (flags.generate !== undefined) await collectFromBugs(call, flags.generate, settings);

  const [ofRuns = [], ofTasks] = [await withAnyMemory(tree, warn, outcomesOfRuns), storedOutcomes(tree)];
  const learning = learnFrom(tree, [...ofRuns, ...ofTasks], ranker);
  const sources = `${counted(ofRuns.length, "outcome")} from runs, and ${ofTasks.length} from tasks and generated bugs.`;
  return {
    json: { fromRuns: ofRuns.length, fromTasks: ofTasks.length, ...learning },
    text: `${sources}\n${verdict(learning)}`,
    exit: learning.kept ? EXIT.done : EXIT.no,
  };
}

async function store({ tree }: Call, one: Case): Promise<void> {
  for (const outcome of await outcomesOfCase(one)) storeOutcome(tree, one.task, outcome);
}

async function collectFromTasks(call: Call<Flags>, file: string, settings: Settings): Promise<void> {
  const tasks = readTasks(file).map((task) => ({ ...task, test: call.flags.test ?? task.test }));
  const options = visiting(call, settings, tasks);
  await requireApproval(call, tasks);
  const skipped = await visitCases(tasks, options, (one) => store(call, one));
  for (const { id, reason } of skipped) warn(`${id} is left out. ${plain(reason)}`);
}

async function collectFromBugs(call: Call<Flags>, count: number, settings: Settings): Promise<void> {
  const options = {
    count,
    seed: call.flags.seed,
    test: settings.test,
    timeoutSeconds: settings.testTimeout,
    signal: call.signal,
  };
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "keyhole-learn-")));
  let made = 0;
  await withRequiredSandbox({ root: scratch }, settings, async () => {
    for await (const { task, tree, report } of generateBugs(call.tree, { ...options, scratch })) {
      status(`Bug ${++made} of ${count}`);
      await withIndexed(tree.root, async (graph) =>
        store(call, {
          task,
          graph,
          query: await observe(graph, task, options, report),
          faulty: faultyLines(graph, task),
        }),
      );
    }
  }).finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  if (made < count) warn(`The tests caught only ${counted(made, "bug")}. Name more tests with --test.`);
}

function verdict({ trained, heldOut, comparison, kept }: Learning): string {
  if (!comparison) {
    const needed = `It takes ${FEWEST.trained} to train on and ${FEWEST.heldOut} to hold out, and there are ${trained} and ${heldOut}.`;
    return `Nothing was learned. ${needed} \`keyhole learn --generate 60\` makes more.`;
  }
  const { won, lost, reciprocalRank } = comparison;
  const ranks = `mean reciprocal rank ${reciprocalRank.before.toFixed(3)} to ${reciprocalRank.after.toFixed(3)}`;
  const result = `Of ${heldOut} held out, the new weights rank the fix higher in ${won} and lower in ${lost} (${ranks}).`;
  return kept
    ? `${result}\nThey are kept in ${STATE_FOLDER}/${LEARNED_FILE}, and \`--policy learned\` uses them.`
    : `${result}\nThey are not kept: the weights in use stay.`;
}
