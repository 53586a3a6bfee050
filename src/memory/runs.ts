import { randomBytes } from "node:crypto";
import { KeyholeError } from "../errors.js";
import { redactedJson } from "../secrets.js";
import type { Blob } from "../store/database.js";
import { addCost, type Cost, NO_COST } from "./cost.js";
import { type LogEntry, type Step, stepSchema } from "./log.js";
import type { Memory } from "./memory.js";

/** `running` also describes a run whose process was killed. `applied` ends an `apply`, and `previewed` a dry run. */
export type RunStatus =
  | "running"
  | "verified"
  | "answered"
  | "unverified"
  | "stopped"
  | "failed"
  | "interrupted"
  | "applied"
  | "previewed"
  | "undone";

export interface RunRecord {
  id: string;
  kind: "run" | "apply";
  task: string;
  status: RunStatus;
  startedAt: string;
  /** What `resume` needs to go on in the same way, as JSON. */
  setup: string;
}

const SELECT_RUNS = "SELECT id, kind, task, status, started_at AS startedAt, setup FROM runs";

export function createRun(memory: Memory, kind: RunRecord["kind"], task: string, setup: object = {}): RunRecord {
  const run: RunRecord = {
    id: randomBytes(4).toString("hex"),
    kind,
    task,
    status: "running",
    startedAt: new Date().toISOString(),
    setup: JSON.stringify(setup),
  };
  memory.db.insert("runs (id, kind, task, status, started_at, setup)", [
    [run.id, kind, task, run.status, run.startedAt, run.setup],
  ]);
  return run;
}

export function setRunStatus(memory: Memory, id: string, status: RunStatus): void {
  memory.db.run("UPDATE runs SET status = ? WHERE id = ?", status, id);
}

export function setRunSetup(memory: Memory, id: string, setup: object): void {
  memory.db.run("UPDATE runs SET setup = ? WHERE id = ?", JSON.stringify(setup), id);
}

/** Newest first. */
export function listRuns(memory: Memory): RunRecord[] {
  return memory.db.all<RunRecord>(`${SELECT_RUNS} ORDER BY rowid DESC`);
}

/** A run that was no turn of a conversation is the first of one that has its id. */
const CONVERSATION = "coalesce(json_extract(setup, '$.conversation'), id)";

/** Oldest first. */
export function runsOfConversation(memory: Memory, id: string): RunRecord[] {
  return memory.db.all<RunRecord>(`${SELECT_RUNS} WHERE ${CONVERSATION} = ? ORDER BY rowid`, id);
}

/** A run that is `running` with no process to run it was killed. */
export const canGoOn = (status: RunStatus) => ["running", "interrupted", "stopped", "failed"].includes(status);

export interface ConversationSummary {
  id: string;
  /** Its first message. */
  task: string;
  turns: number;
  /** When its latest run started. */
  updatedAt: string;
  /** 0 for a run that stands alone. */
  chatTurns: number;
}

/** The one with the latest run first. */
export function listConversations({ db }: Memory): ConversationSummary[] {
  return db.all<ConversationSummary>(`
    SELECT talk AS id, (SELECT task FROM runs WHERE rowid = first) AS task, turns, updatedAt, chatTurns FROM (
      SELECT ${CONVERSATION} AS talk, min(rowid) AS first, max(rowid) AS last, count(*) AS turns, max(started_at) AS updatedAt,
        count(json_extract(setup, '$.conversation')) AS chatTurns
      FROM runs WHERE kind = 'run' AND status <> 'previewed' GROUP BY talk
    ) ORDER BY last DESC`);
}

/** The runs that only answered a message, in a chat other than the one that this run is a turn of. */
export function answersElsewhere({ db }: Memory, runId: string): Set<string> {
  const sql = `SELECT id FROM runs WHERE status = 'answered'
    AND json_extract(setup, '$.conversation') <> (SELECT ${CONVERSATION} FROM runs WHERE id = ?)`;
  return new Set(db.all<{ id: string }>(sql, runId).map(({ id }) => id));
}

/** The run whose id starts with `id`, or with none given, the latest that `isWanted`. */
export function findRun(memory: Memory, id?: string, isWanted: (run: RunRecord) => boolean = () => true): RunRecord {
  const [run, other] = listRuns(memory).filter((run) => (id === undefined ? isWanted(run) : run.id.startsWith(id)));
  if (!run) {
    const what = id === undefined ? "no such run yet" : `no run "${id}"`;
    throw new KeyholeError("input", `This tree has ${what}. \`keyhole runs\` lists its runs.`);
  }
  if (other && id !== undefined)
    throw new KeyholeError("input", `Several runs start with "${id}". Give more of the id.`);
  return run;
}

export function addStep(memory: Memory, runId: string, step: Step): void {
  memory.db.run(
    "INSERT INTO steps SELECT ?, COUNT(*) + 1, ?, ? FROM steps WHERE run_id = ?",
    runId,
    new Date().toISOString(),
    redactedJson(step),
    runId,
  );
}

/** A run's log, which starts with its task, and what its steps have cost. */
export function readLog(memory: Memory, { id, task }: RunRecord): { log: LogEntry[]; cost: Cost } {
  const steps = readSteps(memory, id);
  return {
    log: [{ type: "user", text: task }, ...steps.map(({ result }) => result)],
    cost: steps.reduce((sum, { cost }) => addCost(sum, cost), NO_COST),
  };
}

/** Oldest first, from the one `after` a number. */
export function readSteps(memory: Memory, runId: string, after = 0): Step[] {
  const sql = "SELECT CAST(result AS BLOB) AS result FROM steps WHERE run_id = ? AND number > ? ORDER BY number";
  return memory.db.all<{ result: Blob }>(sql, runId, after).map(({ result }) => {
    try {
      return stepSchema.parse(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(result)));
    } catch (cause) {
      // The journal may well be sound, and setting the file aside would take `undo` with it.
      throw new KeyholeError("input", `A step of run ${runId} is damaged. Undo the run, or start a new one.`, {
        cause,
      });
    }
  });
}
