import type { PackOptions } from "../context/pack.js";
import type { Graph } from "../graph/graph.js";
import type { Meter } from "../memory/cost.js";
import type { NewEntry } from "../memory/entries.js";
import type { Memory } from "../memory/memory.js";
import type { Embedder } from "../model/embed/open.js";
import type { Settings } from "../settings/schema.js";
import type { Approval, PendingEdit } from "./approval.js";
import type { Asker } from "./consult.js";
import type { Limits, Rules } from "./decide.js";
import type { RunEvent } from "./events.js";
import type { Hook } from "./hooks.js";
import type { Step } from "./steps.js";
import type { Tester } from "./tester.js";
import type { ConversationTurn } from "./turns.js";

/** Where a run starts looking, and where it may edit. */
export interface Bounds {
  file?: string;
  scope?: string;
  /** The files and symbols that the task points at. */
  mentions?: string[];
  /** The conversation that the run is a turn of. */
  conversation?: string;
}

/** How a run reaches whoever started it. */
export interface Host {
  onEvent?(event: RunEvent): void;
  /** Aborting ends the run as `interrupted`, with the step in flight taken back. */
  signal?: AbortSignal;
  /** Returns the plan to follow, as given or edited, or undefined to refuse it. By default every plan is approved. */
  reviewPlan?(items: string[]): Promise<string[] | undefined>;
  /** Asked before a model's edit is written, or one of the harness's candidates is kept. By default each is approved. */
  approveEdit?(edit: PendingEdit): Promise<Approval>;
  /** Asked about a command that the model made up and no `allow` rule covers. By default only a sandbox allows one. */
  approveCommand?(command: string): Promise<Approval>;
  /** These run after the hooks in the settings. */
  hooks?: Hook[];
}

/** What the moves of a run work with. What they learn goes into its steps, never in here. */
export interface Run extends Bounds, Asker {
  id: string;
  graph: Graph;
  memory: Memory;
  meter: Meter;
  settings: Settings;
  rules: Rules;
  host: Host;
  /** The turns of its conversation that came before it, oldest first. */
  earlier: ConversationTurn[];
  /** Whatever the run changes is taken back when it ends. */
  isDry: boolean;
  /** The policy's signals, the ranker and the embedder. */
  search: PackOptions;
  /** For recalling by meaning. */
  embedder?: Embedder;
  /** Undefined while the tree has no test command. */
  tester(): Tester | undefined;
  /** The file for a log of the step in flight. */
  logFile(kind: string): string;
  /** Brings the graph up to date, with its learned links. */
  refresh(): Promise<void>;
  /** The graph of an installed dependency, if there is one of that name. */
  dependency(name: string): Promise<Graph | undefined>;
  /** Has a sub-agent answer a question. */
  delegate(question: string, limits: Limits): Promise<string>;
  /** Commits a step, with its changes and what it learned. */
  store(step: Step, changes: number[], learned: NewEntry[]): void;
}
