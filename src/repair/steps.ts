import { z } from "zod";
import { SYMBOL_KINDS } from "../graph/terms.js";
import type { LogEntry } from "../memory/log.js";
import { failureSchema, scopeSchema } from "../proof/records.js";

// What `repair` stores in a run's log. Add fields as optional: old runs must still open.

const span = z.object({ path: z.string(), startLine: z.number(), endLine: z.number() });
const suspect = span.extend({
  name: z.string(),
  kind: z.enum(SYMBOL_KINDS),
  /** Of its file when it was ranked. Its line numbers mean nothing for any other text. */
  hash: z.string(),
  /** The lines that failing tests ran, each with its suspicion from 0 to 1. Empty without coverage. */
  ran: z.array(z.tuple([z.number(), z.number()])),
  /** The failing test that has most to do with it. */
  test: z.string().optional(),
  /** The ranker's chance that this is the place. */
  score: z.number().optional(),
});

const candidate = z.object({
  attempt: z.string(),
  suspect: suspect.omit({ ran: true }),
  edit: z.discriminatedUnion("form", [
    z.object({ form: z.literal("reply"), text: z.string(), cutOff: z.boolean(), region: span.optional() }),
    z.object({ form: z.literal("lines"), span, lines: z.array(z.string()) }),
  ]),
});

export const repairStepSchema = z.discriminatedUnion("move", [
  z.object({ move: z.literal("rank"), suspects: z.array(suspect) }),
  z.object({
    move: z.literal("propose"),
    attempt: z.string(),
    suspect: z.string(),
    candidates: z.array(candidate),
    /** This kind of attempt has nothing more for this suspect. */
    spent: z.boolean(),
    promise: z.number().optional(),
    /** Whatever the attempt wants back on its next turn at this suspect. */
    memo: z.unknown().optional(),
    /** Where the model said to look instead. */
    pointsAt: suspect.optional(),
  }),
  z.object({
    move: z.literal("try"),
    candidate,
    /** `reserved`: reverted for now, and taken after all if nothing better turns up. */
    outcome: z.enum(["kept", "reserved", "reverted", "refused", "repeated"]),
    reason: z.string(),
    /** Telling the model the reason is likely to help: the edit was malformed, or it crashed. */
    mendable: z.boolean().optional(),
    fingerprint: z.string().optional(),
    merit: z.number().optional(),
    scope: scopeSchema.optional(),
    fixed: z.array(z.string()).optional(),
    failures: z.array(failureSchema).optional(),
    /** Of a guess that passes: whether deleting its line does as well, and how many lines of passing tests' runs it changes. */
    luck: z.object({ isIdle: z.boolean(), disturbed: z.number() }).optional(),
    /** It was the reserve, and did not come from the queue. */
    isSettling: z.boolean().optional(),
    /** Of a kept edit: the journal's latest change before it. */
    mark: z.number().optional(),
  }),
  /** Unless the kept edits stand, they were taken back. */
  z.object({ move: z.literal("check"), stands: z.boolean() }),
  /** The suspect's file changed under the run. */
  z.object({ move: z.literal("stale") }),
]);

export type Suspect = z.infer<typeof suspect>;
export type Candidate = z.infer<typeof candidate>;
export type RepairStep = z.infer<typeof repairStepSchema>;
export type Try = Extract<RepairStep, { move: "try" }>;

/** The step that an entry of the log holds, if it holds one. */
export function repairStepIn(entry: LogEntry | undefined): RepairStep | undefined {
  return entry?.type === "repair" ? repairStepSchema.safeParse(entry.step).data : undefined;
}
