import { existsSync } from "node:fs";
import { underPolicy } from "../context/policy.js";
import type { Graph } from "../graph/graph.js";
import { type PreparedSearch, prepareTask } from "../search/prepare.js";
import type { Query } from "../search/query.js";
import { setUpSearch } from "../search/setup.js";
import { settingsFiles } from "../settings/folders.js";
import type { Settings } from "../settings/schema.js";
import type { Call } from "./command.js";
import { warn } from "./terminal.js";

/** Checking settings loads a library that takes a third as long as a search, so with none to check it is skipped. */
async function searchSettings({ tree }: Call): Promise<Partial<Settings>> {
  const { KEYHOLE_EMBEDDER, KEYHOLE_RANKER, KEYHOLE_POLICY } = process.env;
  const hasSettings = KEYHOLE_EMBEDDER || KEYHOLE_RANKER || KEYHOLE_POLICY || settingsFiles(tree.root).some(existsSync);
  return hasSettings ? (await import("./settings.js")).settingsOf({ tree, flags: {} }) : {};
}

export async function searchSetup(call: Call): ReturnType<typeof setUpSearch> {
  return setUpSearch(call.tree, await searchSettings(call), warn, call.signal);
}

/** As `prepareSearch`, under the retention policy. */
export async function preparePack(call: Call<{ policy?: string }>, graph: Graph, task: string) {
  const settings = await searchSettings(call);
  const policy = (await import("../context/policies.js")).policyNamed(
    call.flags.policy ?? settings.policy ?? "verifier",
  );
  const setup = await setUpSearch(call.tree, settings, warn, call.signal);
  const { query } = await prepareTask(graph, task, setup, warn);
  return { query, options: underPolicy(setup, policy) };
}

/** What the tests add to a query. */
export async function testedQuery(call: Call, graph: Graph, task: string): Promise<Query> {
  const { queryWithFailures } = await import("../repair/suspects.js");
  const { withTester } = await import("./tests.js");
  return withTester(call, async (tester) => (tester ? queryWithFailures(graph, task, tester) : { task }));
}

export async function prepareSearch(call: Call, graph: Graph, task: string): Promise<PreparedSearch> {
  return prepareTask(graph, task, await searchSetup(call), warn);
}
