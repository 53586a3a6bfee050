import type { Prompt } from "../context/window.js";
import type { Cost, Sections } from "../memory/cost.js";
import type { EntryOf, Step } from "../memory/log.js";
import type { ModelEvent, Reply } from "../model/model.js";
import type { ProofEvent } from "../proof/gate.js";
import type { Proof } from "../proof/records.js";
import type { Frame } from "../verify/report.js";

/** A step that begins. docs/library.md lists the names. */
export interface Move {
  move: string;
  attempt?: string;
  suspect?: string;
  /** The item of the plan that is at hand. */
  item?: string;
  /** The call that is being performed, as an action line. */
  call?: string;
}

/** Everything that a run tells the outside. */
export type RunEvent =
  | ModelEvent
  | ProofEvent
  | {
      type: "start";
      runId: string;
      task: string;
      route: string;
      model: string;
      window: number;
      test?: string;
      sandbox: string;
      pid: number;
    }
  | ({ type: "move"; step: number } & Move)
  | ({ type: "prompt"; tokens: number; window: number; subAgent?: string } & Pick<
      Prompt,
      "messages" | "tools" | "sections"
    >)
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "output"; tail: string }
  | ({ type: "reply"; subAgent?: string } & Reply)
  | { type: "action"; verb: string; argument: string; output: string; refused: boolean; locations: Frame[] }
  | { type: "plan"; items: { text: string; done: boolean; current: boolean }[] }
  /** What the step in flight has put in the tree, on trial. */
  | { type: "edit"; patch: string }
  | ({ type: "step"; step: number } & Step)
  | { type: "end"; report: RunReport };

/** These are not written to `events.jsonl`. */
export const PASSING_EVENTS = new Set<RunEvent["type"]>([
  "text",
  "reasoning",
  "output",
  "progress",
  "waiting",
  "testing",
  "action",
]);

type Counts = Pick<Cost, "modelCalls" | "promptTokens" | "cachedTokens" | "completionTokens" | "peakPromptTokens">;

export interface RunReport extends Counts {
  runId: string;
  status: EntryOf<"verdict">["status"] | "interrupted";
  /** Which proof applied; `explain` if nothing changed. */
  route: string;
  changedFiles: string[];
  /** The answer to a question, or the model's last word on its change. */
  answer?: string;
  proof?: Proof;
  /** Why the run is `stopped` or `failed`. */
  reason?: string;
  /** The limit that such a run has reached, if any. */
  limit?: "steps" | "tokens";
  steps: number;
  resets: number;
  window: number;
  model: string;
  /** Candidate edits that `repair` applied and tested. */
  candidates: number;
  plan: { text: string; done: boolean }[];
  telemetry: Telemetry;
  /** Tests that failed when they were last run. */
  stillFailing: string[];
  seconds: number;
  /** Of a dry run: what it would have changed. The tree is as it was. */
  patch?: string;
  /** The hash of the commit, if one was asked for and made. */
  commit?: string;
  /** Why the run was interrupted, if the model was lost. */
  error?: string;
}

/** Where a run's tokens went, and what they bought. docs/commands.md defines each figure. */
export interface Telemetry {
  sections: Sections;
  /** Shares from 0 to 1, or null with no request to count. */
  cacheHits: number | null;
  cacheHitsWithinEpisodes: number | null;
  resets: number;
  actions: number;
  usefulActions: number;
  usefulActionsPer1000Tokens: number | null;
}
