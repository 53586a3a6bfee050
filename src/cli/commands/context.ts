import { packContext } from "../../context/pack.js";
import type { Answer, Call } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { readTask, type TaskFlags } from "../input.js";
import { prepareSearch } from "../search-options.js";
import { plain } from "../terminal.js";

export async function context(call: Call<TaskFlags & { budget: number }>): Promise<Answer> {
  const task = await readTask(call);
  const pack = await withFreshGraph(call, async (graph) => {
    const { query, options } = await prepareSearch(call, graph, task);
    return packContext(graph, query, call.flags.budget, options);
  });
  return { json: pack, text: plain(pack.text) };
}
