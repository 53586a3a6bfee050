import { dirname } from "node:path";
import { codeOf } from "../../errors.js";
import { symbolLabel } from "../../graph/symbol.js";
import { addCost, NO_COST } from "../../memory/cost.js";
import { type LogEntry, passageLabel } from "../../memory/log.js";
import type { Memory } from "../../memory/memory.js";
import { runFile } from "../../memory/run-log.js";
import { type RunRecord, readSteps } from "../../memory/runs.js";
import { repairStepIn } from "../../repair/steps.js";
import type { Role } from "./page/answers.js";
import { Timeline } from "./timeline.js";

/** A run is stored a moment before it logs its start. */
const STARTING_MS = 10_000;

/** One run, read as far as another process has written it. */
export class FollowedRun {
  readonly log: LogEntry[];
  cost = NO_COST;
  readonly folder: string;
  readonly timeline: Timeline;
  /** The code that the run has had to do with, in the order that it came up. */
  readonly places: Record<Exclude<Role, "ranked">, Set<string>> = {
    edited: new Set(),
    suspect: new Set(),
    read: new Set(),
  };

  constructor(
    private readonly memory: Memory,
    public record: RunRecord,
  ) {
    const file = runFile(memory.tree, record.id, "events.jsonl");
    this.folder = dirname(file);
    this.timeline = new Timeline(file);
    this.log = [{ type: "user", text: record.task }];
  }

  catchUp(record: RunRecord): this {
    this.record = record;
    this.timeline.catchUp();
    for (const { result, cost } of readSteps(this.memory, record.id, this.log.length - 1)) {
      this.log.push(result);
      this.cost = addCost(this.cost, cost);
      this.note(result);
    }
    return this;
  }

  /** Trying the tree's lock would tell for certain, but could turn away a run that is just starting. */
  get isLive(): boolean {
    if (this.record.status !== "running") return false;
    const pid = this.timeline.start?.pid;
    return pid === undefined ? Date.now() - Date.parse(this.record.startedAt) < STARTING_MS : exists(pid);
  }

  private note(entry: LogEntry): void {
    const { edited, suspect, read } = this.places;
    const step = repairStepIn(entry);
    if (step?.move === "try") (step.outcome === "kept" ? edited : suspect).add(symbolLabel(step.candidate.suspect));
    if (entry.type !== "result") return;
    for (const place of entry.changed ?? []) edited.add(place);
    for (const passage of entry.passages ?? []) if (passage.by === "read") read.add(passageLabel(passage));
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
