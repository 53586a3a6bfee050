import { withAnyMemory } from "../../memory/fresh-graph.js";
import { withMemory } from "../../memory/memory.js";
import { findRun, listRuns } from "../../memory/runs.js";
import { trustRun, untrustedOfRun } from "../../memory/seals.js";
import { revokeGrants } from "../../settings/grants.js";
import { loadSettings } from "../../settings/load.js";
import { showSettings, trustSettings, untrustedSettings } from "../../settings/trust.js";
import type { Answer, Call } from "../command.js";
import { plain, visible, warn } from "../terminal.js";

/** With no run named: `keyhole.json`, and the run that `resume` would take. */
export async function trust({ tree, flags, args: [runId] }: Call<{ revoke?: boolean }>): Promise<Answer> {
  const { root } = tree;
  if (flags.revoke) {
    revokeGrants(root);
    return {
      json: { trusted: {} },
      text: plain(`${root} is no longer trusted, and every "always" for it is forgotten.`),
    };
  }
  loadSettings(root);
  const ofRun = await (runId ? withMemory : withAnyMemory)(tree, warn, (memory) => {
    const run = runId ? findRun(memory, runId) : listRuns(memory).find(({ kind }) => kind === "run");
    return run && trustRun(memory, run, untrustedOfRun(memory, run));
  });
  const ofTree = runId ? {} : untrustedSettings(root);
  if (showSettings(ofTree)) trustSettings(root, ofTree);
  const trusted = { ...ofTree, ...ofRun };
  const shown = showSettings(trusted);
  const text = shown
    ? `Trusted in ${root}, for as long as they stay the same:\n${shown}`
    : "There is nothing new to trust.";
  return { json: { trusted }, text: visible(text) };
}
