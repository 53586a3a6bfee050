import { addCost, type Cost, createMeter } from "./cost.js";
import { type NewEntry, remember } from "./entries.js";
import { keepChange } from "./journal.js";
import type { LogEntry, Step } from "./log.js";
import type { Memory } from "./memory.js";
import { runFile } from "./run-log.js";
import { addStep, type RunRecord, readLog, runsOfConversation } from "./runs.js";

export type OpenLog = ReturnType<typeof openLog>;

/** A run's log, to read and to append to. */
export function openLog(memory: Memory, record: RunRecord, conversationId: string | undefined) {
  const runs = conversationId ? runsOfConversation(memory, conversationId) : [record];
  const position = runs.findIndex(({ id }) => id === record.id);
  const earlier = runs.slice(0, position).flatMap((run) => readLog(memory, run).log);
  const stored = readLog(memory, record);
  const { log } = stored;
  const conversation = [...earlier, ...log];
  const meter = createMeter();
  const onTrial: number[] = [];

  return {
    /** The run's own entries; those of the conversation's earlier runs; and both together. */
    ...{ log, earlier, conversation },
    /** The tasks of those earlier runs whose changes the user has since taken back. */
    undone: runs.slice(0, position).flatMap(({ status, task }) => (status === "undone" ? task : [])),
    /** What the step in flight has cost. */
    meter,
    /** The journal's changes of the step in flight. They stand once it is stored. */
    onTrial,
    /** What the stored steps have cost. */
    cost: (): Cost => stored.cost,
    /** The file for a log of the step in flight. */
    logFile: (kind: string) => runFile(memory.tree, record.id, `step-${log.length}-${kind}.log`),

    /** Stores an entry, its changes and what was learned on the way in one transaction. */
    store(entry: LogEntry, learned: readonly NewEntry[]): Step {
      const step = { result: entry, cost: meter.take() };
      memory.db.transaction(() => {
        // A baseline may be stored in the middle of a step, whose changes are still on trial.
        if (entry.type !== "baseline") for (const change of onTrial.splice(0)) keepChange(memory, change);
        for (const one of learned) remember(memory, record.id, one);
        addStep(memory, record.id, step);
      });
      stored.cost = addCost(stored.cost, step.cost);
      log.push(entry);
      conversation.push(entry);
      return step;
    },
  };
}
