import { drawMap } from "../../context/map/map.js";
import { search } from "../../search/search.js";
import type { Answer, Call } from "../command.js";
import { withFreshGraph } from "../fresh-graph.js";
import { readTask, type TaskFlags } from "../input.js";
import { prepareSearch } from "../search-options.js";
import { plain } from "../terminal.js";

/** Further down, a match says less about the task than the rest of the map does. */
const MOST_RANKED = 60;

export async function map(call: Call<TaskFlags & { budget: number }>): Promise<Answer> {
  const hasTask = call.args[0] !== undefined || call.flags.taskFile !== undefined;
  const task = hasTask ? await readTask(call) : undefined;
  return withFreshGraph(call, async (graph) => {
    const around = task === undefined ? undefined : await prepareSearch(call, graph, task);
    const ranked = around ? await search(graph, around.query, { ...around.options, top: MOST_RANKED }) : [];
    const drawn = await drawMap(graph, call.flags.budget, ranked);
    return { json: drawn, text: plain(drawn.text) };
  });
}
