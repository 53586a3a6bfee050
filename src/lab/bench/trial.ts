import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addCost, NO_COST } from "../../memory/cost.js";
import { withMemory } from "../../memory/memory.js";
import { recoverChanges } from "../../memory/recovery.js";
import { runFile } from "../../memory/run-log.js";
import { LEARNED_FILE } from "../../search/learned.js";
import { stateFile } from "../../workspace/tree.js";
import { readRunEvents } from "../run-events.js";
import type { Fetching } from "../tasks/cache.js";
import { withCopy } from "../tasks/lay-out.js";
import type { Task } from "../tasks/task.js";
import { causeOf } from "./cause.js";
import { runInChild } from "./child.js";
import { judge } from "./judge.js";
import { patchOf } from "./patches.js";
import { placesOf } from "./places.js";
import { type Conditions, FILES } from "./results.js";
import type { Row } from "./row.js";

export interface Trial extends Conditions, Fetching {
  out: string;
  folder: string;
  keep?: boolean;
  /** Why the task's tests cannot judge it here. */
  unjudged?: string;
}

/** Lets the agent try one task, judges what it left, and puts its patch and its log in the trial's folder. */
export async function tryTask(task: Task, trial: Trial): Promise<Row> {
  const { out, folder, settings, unjudged } = trial;
  const { ended, patch, places } = await runTask(task, trial);
  const events = readRunEvents(join(out, folder, FILES.events));
  // The log has what a run spent even if it had to be killed.
  const cost = events.reduce((sum, event) => (event.type === "step" ? addCost(sum, event.cost) : sum), NO_COST);
  const judgement =
    unjudged || patch === "" ? undefined : await judge(task, patch, { ...trial, testTimeout: settings.testTimeout });
  const solved = unjudged ? null : judgement !== undefined && !judgement.objection;
  const isUnproven = task.failing.length > 0 ? judgement?.unmet.length !== 0 : !solved;
  const { status, timedOut, seconds, model, window } = ended;
  return {
    ...{ id: task.id, rung: task.rung, language: task.language, kind: task.kind, solved, unjudged },
    restored: judgement?.restored ?? (task.faults.length > 0 && !unjudged ? false : null),
    // A run vouches only for the tests that it could see.
    disputed: status === "verified" && !unjudged && !task.hiddenTests && isUnproven,
    cause: solved === false ? causeOf({ status, timedOut, events, places }) : undefined,
    ...{ status, timedOut, tokens: cost.promptTokens - cost.cachedTokens + cost.completionTokens, seconds },
    ...{ modelCalls: cost.modelCalls, actions: cost.actions, usefulActions: cost.usefulActions, model, window, folder },
  };
}

function runTask(task: Task, trial: Trial) {
  const { file, scope, seconds, signal } = trial;
  const folder = join(trial.out, trial.folder);
  return withCopy(task, trial, async (copy) => {
    const { root, env } = copy;
    if (trial.learned) writeFileSync(stateFile(copy, LEARNED_FILE), JSON.stringify(trial.learned));
    const places = await placesOf(task, root);
    const settings = { ...trial.settings, test: trial.unjudged ? undefined : task.test, commit: false };
    const ended = await runInChild({ root, task: task.task, settings, file, scope }, { seconds, env, signal });
    if (ended.status === "killed") await withMemory(copy, () => {}, recoverChanges);
    const patch = await patchOf(root);

    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, FILES.patch), patch);
    const log = runFile(copy, ended.runId, "events.jsonl");
    if (existsSync(log)) cpSync(log, join(folder, FILES.events));
    if (trial.keep) cpSync(root, join(folder, FILES.tree), { recursive: true, verbatimSymlinks: true });
    return { ended, patch, places };
  });
}
