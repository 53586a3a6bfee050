import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { KeyholeError } from "../../errors.js";
import type { Graph } from "../../graph/graph.js";
import { chooseGoal, evidenceFor } from "../../proof/goal.js";
import type { Query } from "../../search/query.js";
import { hasVerdict, type TestReport } from "../../verify/report.js";
import { runTests } from "../../verify/run.js";
import { findSuite } from "../../verify/suite.js";
import { traceTests } from "../../verify/trace.js";
import { stateFile } from "../../workspace/tree.js";
import { cacheEntry, type Fetching } from "../tasks/cache.js";
import { identityOf } from "../tasks/sources.js";
import type { Task } from "../tasks/task.js";

export interface Observing extends Fetching {
  /** For one run of a task's tests. */
  timeoutSeconds?: number;
  env?: NodeJS.ProcessEnv;
}

/** Raise it when failures or traces come to be read in another way. */
const VERSION = 1;
const TEST_SECONDS = 600;

/** The query that a run would rank its first suspects by, in a tree that holds the task. `report` spares a test run. */
export async function observe(graph: Graph, task: Task, options: Observing, report?: TestReport): Promise<Query> {
  const { tree } = graph;
  const suite = findSuite(tree, task.test);
  if (!suite) return { task: task.task };
  const { signal, env, timeoutSeconds = TEST_SECONDS } = options;
  const launch = { signal, env, timeoutSeconds, logFile: stateFile(tree, "observed.log") };
  const tests = report ?? (await runTests(tree, suite, { ...launch, scope: { kind: "suite" } }));
  if (!hasVerdict(tests)) throw new KeyholeError("input", tests.problem ?? `\`${suite.command}\` gave no result.`);
  const goal = chooseGoal(graph, task.task, tests, true);
  const failures = evidenceFor(goal.length > 0 ? goal : tests.failures, tests.failures);
  const traces = await traceTests(tree, suite, { ...launch, failing: failures.map(({ test }) => test) });
  return { task: task.task, failures, traces };
}

/** Tests are nearly all the cost of a simulation, and which passing ones get traced varies, so each task's are run once. */
export async function observeOnce(graph: Graph, task: Task, options: Observing, report?: TestReport): Promise<Query> {
  const { source, setup, borrow, faults, test } = task;
  const changes = faults.map(({ path, line, remove, insert }) => [path, line, remove, insert]);
  const borrowed = borrow && [identityOf(borrow.from), borrow.paths];
  const file = cacheEntry(
    "observed",
    [VERSION, identityOf(source), setup, borrowed, changes, test, task.task],
    options,
  );
  const known = existsSync(file) ? readQuery(file) : undefined;
  if (known) return known;
  const query = await observe(graph, task, options, report);
  writeFileSync(`${file}.${process.pid}`, serialize(query));
  renameSync(`${file}.${process.pid}`, file);
  return query;
}

/** Undefined if it is damaged, or was written by a newer Node. */
function readQuery(file: string): Query | undefined {
  try {
    return deserialize(readFileSync(file));
  } catch {
    return undefined;
  }
}
