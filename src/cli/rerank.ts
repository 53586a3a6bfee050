import { consult } from "../agent/consult.js";
import type { Graph } from "../graph/graph.js";
import { openModel } from "../model/open.js";
import { rerank } from "../repair/rerank.js";
import type { Query } from "../search/query.js";
import type { Ranked } from "../search/search.js";
import type { Call } from "./command.js";
import { confirmer } from "./confirm.js";
import { progressPrinter } from "./progress.js";
import { settingsOf } from "./settings.js";

/** The results in the configured model's order. Each place keeps its score, so that scores still fall. */
export async function reranked(
  { tree, flags, signal }: Call<{ yes?: boolean }>,
  graph: Graph,
  query: Query,
  ranked: Ranked[],
): Promise<Ranked[]> {
  const emit = progressPrinter();
  const model = await openModel(settingsOf({ tree, flags }), {
    confirm: confirmer(flags.yes),
    emit,
    signal,
  });
  try {
    const chosen = await rerank(
      { graph, model, ask: (request) => consult({ model, signal, emit }, { ...request, thinking: false }) },
      query,
      ranked,
    );
    return chosen.map((result, at) => ({ ...result, score: ranked[at]?.score ?? 0 }));
  } finally {
    await model.close();
  }
}
