import type { Graph } from "../graph/graph.js";
import type { Query } from "../search/query.js";
import { chooseGoal, evidenceFor } from "./goal.js";
import { type Tester, unusableSuite } from "./tester.js";

/** Runs the tests, and returns the query that a run would rank its first suspects by. */
export async function queryWithFailures(graph: Graph, task: string, tester: Tester): Promise<Query> {
  const report = await tester.run({ kind: "suite" });
  const problem = unusableSuite(tester, report);
  if (problem) throw problem;
  const failures = evidenceFor(chooseGoal(graph, task, report.failures), report.failures);
  return { task, failures, traces: await tester.trace(failures) };
}
