import type { NewEntry } from "../memory/entries.js";
import type { FileChange } from "../memory/journal.js";
import type { LogEntry } from "../memory/log.js";
import type { OpenLog } from "../memory/open-log.js";
import type { TreeLock } from "../memory/tree-lock.js";
import type { Action, Tool, ToolHost } from "../tools/tool.js";
import type { Bounds } from "../workspace/bounds.js";
import type { McpClients } from "../workspace/mcp.js";
import type { Sandbox } from "../workspace/sandbox.js";
import type { Move, RunEvent } from "./events.js";

/** `always` is remembered for the tree. `declined` refuses, and tells the model why. */
export type Approval = boolean | "always" | { declined: string };

/** An edit that waits for approval. */
export interface PendingEdit {
  patch: string;
  changes: readonly FileChange[];
}

/** Stands between a model and its tools. It sees each call as an action line, however the call arrived. */
export interface Hook {
  /** Returns the reason to turn a call away, if there is one. The model is shown it. */
  before?(call: Action): Promise<string | undefined> | string | undefined;
  /** Returns the output that the model is to be shown. */
  after?(call: Action, output: string): Promise<string> | string;
}

/** How a run reaches whoever started it. */
export interface Host {
  onEvent?(event: RunEvent): void;
  /** Aborting ends the run as `interrupted`, with the step in flight taken back. */
  signal?: AbortSignal;
  /** Asked before anything is fetched, and before the first edit or test. Returning false ends the run. */
  confirm(question: string): Promise<boolean>;
  /** Asked in place of `confirm` whether to try edits and run the tests, by a host that can offer "always". */
  approveTests?(question: string): Promise<Approval>;
  /** Asked before an edit is written, or what a command or `repair` changed is kept. By default each is approved. */
  approveEdit?(edit: PendingEdit): Promise<Approval>;
  /** Asked about a command that no sandbox confines and no `allow` rule covers. */
  approveCommand?(command: string): Promise<Approval>;
  /** Asked whether to open the sandbox for what it has just denied. By default it stays closed. */
  approveAccess?(reason: string): Promise<Approval>;
  /** Returns the plan to follow, as given or edited, or undefined to refuse it. By default every plan is approved. */
  reviewPlan?(items: string[]): Promise<string[] | undefined>;
  /** Puts the model's question to the user. Without it, the model is not offered `ask_user`. */
  askUser?(question: string): Promise<string | undefined>;
  /** Asked before each request for what the user has said meanwhile, which then joins the task. */
  takeMessages?(): string[];
  /** The text of a file as an editor holds it, if that differs from what is saved. */
  readUnsaved?(path: string): Promise<string | undefined>;
  /** Connections that outlive the run. By default it makes its own. */
  mcp?: McpClients;
  /** These run after the hooks in the settings. */
  hooks?: Hook[];
}

/** What has been chosen and opened for a run. */
export interface Setup extends Pick<ToolHost, "memory" | "settings" | "model" | "search" | "embedder"> {
  host: Host;
  bounds: Bounds;
  /** Whatever the run changes is taken back when it ends. */
  isDry: boolean;
  /** The branch that was checked out at the start, if the run is to commit. */
  branch: string;
  sandbox: Sandbox;
  lock: TreeLock;
  testCommand(): string | undefined;
  /** Takes the lock and asks the user, once. It comes before any edit, and before the project's tests run. */
  permit(): Promise<void>;
}

/** What the loop works with. What it learns goes into the log, never in here. */
export interface Session extends Setup, ToolHost, Omit<OpenLog, "store" | "log" | "conversation"> {
  tools: readonly Tool[];
  hooks(): Hook[];
  takeMessages(): Promise<string[]>;
  close(): Promise<void>;
  /** The run's counts may not pass these. */
  limits: { modelCalls: number; tokens: number };
  emit(event: RunEvent): void;
  /** Announces the next step. */
  begin(move: Move): void;
  /** Stores an entry, with what was learned on the way. Changes that were on trial now stand. */
  append(entry: LogEntry, learned?: NewEntry[]): void;
}
