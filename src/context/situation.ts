import { entriesOf, type Log, lastOf } from "../memory/log.js";
import type { Model } from "../model/model.js";
import type { Failure, Trace } from "../verify/report.js";
import type { Recollection } from "./findings.js";
import type { PackOptions } from "./pack.js";
import { paragraphs } from "./wording.js";

/** What the first message of an episode is made from. */
export interface Situation extends Recollection {
  /** The whole conversation, and the part of it that is this run's. */
  conversation: Log;
  log: Log;
  undone: string[];
  model: Model;
  search: PackOptions;
  scope?: string;
  /** The files and symbols that the user pointed at. */
  mentions: readonly string[];
  /** Lines that follow the task. */
  guidance: string;
  /** What these failing tests execute. */
  trace(failures: Failure[]): Promise<Trace[]>;
}

/** The user's words in a run. */
export const taskOf = (log: Log) => paragraphs(...entriesOf(log, "user").map(({ text }) => text));

const GO_AHEAD =
  /^\W*((yes|yeah|ok|okay|sure|please|now|then)\W+)*(go ahead|(fix|do|apply|mend) (it|that|this|them|those|both)\b)[^\n]{0,30}$/i;

/** The task, and if it only says "fix that", the exchange that it refers to. */
export function taskInContext(log: Log, earlier: Log): string {
  const task = taskOf(log);
  const before = GO_AHEAD.test(task) ? [lastOf(earlier, "user")?.text, lastOf(earlier, "verdict")?.answer] : [];
  return paragraphs(task, ...before);
}
