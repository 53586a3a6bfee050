import type { PackOptions } from "../context/pack.js";
import type { Prompt } from "../context/window.js";
import type { Cost, Sections } from "../memory/cost.js";
import type { FileChange } from "../memory/journal.js";
import type { Message, Model, Reply } from "../model/model.js";
import type { Gate, GateContext } from "../proof/gate.js";
import type { Query } from "../search/query.js";
import type { Failure } from "../verify/report.js";
import type { Round } from "./round.js";
import type { Candidate, RepairStep, Suspect } from "./steps.js";

export type RepairEvent =
  | { type: "move"; move: Exclude<RepairStep["move"], "stale">; attempt?: string; suspect?: string }
  | { type: "prompt"; messages: Message[]; tokens: number; window: number; sections: Sections }
  | { type: "edit"; patch: string }
  | { type: "notice"; text: string };

export interface RepairRequest extends Prompt {
  temperature: number;
  seed?: number;
  /** Ends the reply once what has been written is all that is of use. */
  isComplete?(written: string): boolean;
}

type Briefing = Record<"earlier" | "rules" | "memory", string>;

/** What `repair` needs from its run. */
export interface RepairContext extends Omit<GateContext, "emit" | "store" | "baseline" | "permit" | "logFile"> {
  gate: Gate;
  model: Model;
  search: PackOptions;
  emit(event: RepairEvent): void;
  /** Undefined if the request does not fit the window. */
  ask(request: RepairRequest): Promise<Reply | undefined>;
  spend(cost: Partial<Cost>): void;
  callsLeft(): number;
  /** The number that the next stored step gets. */
  stepNumber(): number;
  findings(query: Query): Promise<Query>;
  /** The conversation so far, and the project's rules and findings for this code, each within its budget of tokens. */
  briefing(near: { path: string; name: string }, budget: (part: keyof Briefing) => number): Promise<Briefing>;
  /** Why an edit may not be kept, if it may not. */
  approve(changes: FileChange[]): Promise<string | undefined>;
  /** This repair's stored steps. */
  steps(): RepairStep[];
  /** One transaction, with the journal's changes to keep. */
  store(step: RepairStep, keep?: number[]): void;
}

/** One turn of an attempt at one suspect. */
export interface Turn {
  round: Round;
  failures: Failure[];
  suspect: Suspect;
  fileLines: string[];
  /** How many turns came before this one, and the last one's memo. */
  earlier: number;
  memo: unknown;
}

export interface Offer {
  edits: Candidate["edit"][];
  /** Another turn at this suspect would find nothing new. */
  spent: boolean;
  /** What another turn here is worth, if a first turn is worth 1. By default the second is worth a half, and so on. */
  promise?: number;
  memo?: unknown;
  /** The symbol that the model would rather change. */
  elsewhere?: string;
}

/** A way to get candidate edits from a model. */
export interface Attempt {
  name: string;
  /** Turns in one round, over all suspects. */
  turns: number;
  /** Higher goes first; undefined if the model cannot make this attempt. */
  fitness(model: Model): number | undefined;
  offer(run: RepairContext, turn: Turn): Promise<Offer>;
}

/** Asked to rewrite, a model this small mostly returns its input. One of unknown size is taken to be larger. */
export const isTiny = ({ parameters = Infinity }: Model) => parameters <= 3;
