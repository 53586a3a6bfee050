import type { z } from "zod";
import type { OutputReader } from "../context/output/output.js";
import type { Situation } from "../context/situation.js";
import type { Grant } from "../grant.js";
import type { NewEntry } from "../memory/entries.js";
import type { FileChange } from "../memory/journal.js";
import type { EntryOf } from "../memory/log.js";
import type { Gate } from "../proof/gate.js";
import type { Mechanism } from "../settings/schema.js";
import type { McpServer } from "../workspace/mcp.js";
import type { CommandResult } from "../workspace/process.js";

/** What a run lends its tools. */
export interface ToolHost extends Situation {
  gate: Gate;
  /** Makes a change once the gate and the user allow it. It is journalled, and stands when the result is stored. */
  write(changes: FileChange[]): Promise<void>;
  /** Runs a command of the model's, confined, and journals what it changes. */
  shell(
    command: string,
    options: { timeoutSeconds: number; isBackground?: boolean },
  ): Promise<CommandResult & { changes: FileChange[]; denial?: string }>;
  /** Whether the user lets the model reach past the sandbox for this. They are asked if they have not said. */
  allows(grant: Grant, reason: string): Promise<boolean>;
  servers: readonly McpServer[];
  signal?: AbortSignal;
  readUnsaved?(path: string): Promise<string | undefined>;
  delegate(question: string): Promise<string>;
  repair(): Promise<{ isChanged: boolean; isComplete: boolean; summary: string }>;
  askUser?(question: string): Promise<string | undefined>;
  /** Returns the plan to follow. */
  reviewPlan(items: string[]): Promise<string[]>;
}

/** The host, and how much this one result may take. */
export type ToolContext = ToolHost & { reader: OutputReader };

export interface Output
  extends Pick<EntryOf<"result">, "text" | "gist" | "changed" | "failures" | "plan" | "skill" | "passages" | "hashes"> {
  learned?: NewEntry[];
  /** The output before it was fitted to the window, where that differs. */
  whole?: string;
}

/** A call as an action line: a verb, the rest of its line, and the code or further lines under it. */
export interface Action {
  verb: string;
  argument: string;
  body: string;
}

export interface Verb<Args> {
  /** Its line in the instructions of the text encoding. */
  usage?: string;
  /** What may follow the verb. A line with anything else is a sentence that happens to start with it. */
  takes: RegExp;
  read(argument: string, body: string): Args;
}

/** A tool refuses by throwing a `KeyholeError`, whose message the model is shown. */
export interface Tool<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** A field marked `hidden` is understood, since other agents or action lines have it, but not offered. */
  schema: Schema;
  /** `looks`: it changes nothing, and a sub-agent may use it. `changes`: a read-only run may not. */
  effect: "looks" | "changes" | "other";
  /** It goes when this mechanism is switched off. */
  needs?: Mechanism;
  verbs: Record<string, Verb<z.input<Schema>>>;
  /** The verb and argument that stand for a call, however it arrived. */
  action(args: z.output<Schema>): [verb: string, argument?: string];
  run(args: z.output<Schema>, context: ToolContext): Promise<Output> | Output;
}

export function defineTool<Schema extends z.ZodObject>(tool: Tool<Schema>): Tool {
  return tool as unknown as Tool;
}

export const HIDDEN = { hidden: true };

export const TAKES = {
  nothing: /^$/,
  text: /\S/,
  anything: /^/,
  /** A test's name may hold spaces, and so may a path. */
  place: /^(\S+|\S+::(?![\w.]+[,;] ).+|[^,]*\/[^,]*\.\w+)$/,
  twoPlaces: /^\S+ +((to|->|as) +)?\S+$/,
};
