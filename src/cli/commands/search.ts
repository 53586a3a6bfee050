import type { Graph } from "../../graph/graph.js";
import type { Query } from "../../search/query.js";
import { search as rank } from "../../search/search.js";
import type { Answer, Call } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { readTask, type TaskFlags } from "../input.js";
import { symbolJson, symbolLine } from "../symbols.js";

interface SearchFlags extends TaskFlags {
  top: number;
  test?: string;
}

export async function search(call: Call<SearchFlags>): Promise<Answer> {
  const task = await readTask(call);
  return withFreshGraph(call, async (graph) => {
    const query = call.flags.test === undefined ? { task } : await testedQuery(call, graph, task);
    const results = rank(graph, query, { top: call.flags.top });
    return {
      json: { results: results.map((result) => ({ ...symbolJson(result), score: result.score })) },
      text:
        results.map((result) => `${result.score.toFixed(2)}  ${symbolLine(result)}`).join("\n") || "No code matches.",
    };
  });
}

async function testedQuery(call: Call, graph: Graph, task: string): Promise<Query> {
  const [{ queryWithFailures }, { requireTester }] = await Promise.all([
    import("../../agent/locate.js"),
    import("../tests.js"),
  ]);
  return queryWithFailures(graph, task, requireTester(call));
}
