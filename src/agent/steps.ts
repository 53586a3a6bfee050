import { z } from "zod";
import { SYMBOL_KINDS } from "../graph/terms.js";

// What a run stores in memory.db, one result for each step. Add fields as optional: old runs must still open.

const span = z.object({ path: z.string(), startLine: z.number(), endLine: z.number() });
const scope = z.enum(["failing", "reachable", "suite"]);

const failure = z.object({
  test: z.string(),
  message: z.string(),
  frames: z.array(z.object({ path: z.string(), line: z.number() })),
});

const report = z.object({
  status: z.enum(["passed", "failed", "timeout", "error"]),
  scope,
  failures: z.array(failure),
  passed: z.array(z.string()),
  seconds: z.number(),
  command: z.string().optional(),
  passCount: z.number().optional(),
});

const suspect = span.extend({
  name: z.string(),
  kind: z.enum(SYMBOL_KINDS),
  /** Of its file when it was ranked. Its line numbers mean nothing for any other text. */
  hash: z.string(),
  /** The lines that failing tests ran, each with its suspicion from 0 to 1. Empty without coverage. */
  ran: z.array(z.tuple([z.number(), z.number()])),
  /** The failing test that has most to do with it. */
  test: z.string().optional(),
});

const candidate = z.object({
  attempt: z.string(),
  suspect: suspect.omit({ ran: true }),
  edit: z.discriminatedUnion("form", [
    z.object({ form: z.literal("reply"), text: z.string(), cutOff: z.boolean(), region: span.optional() }),
    z.object({ form: z.literal("lines"), span, lines: z.array(z.string()) }),
  ]),
});

const cost = z.object({
  modelCalls: z.number(),
  episodes: z.number(),
  promptTokens: z.number(),
  cachedTokens: z.number(),
  completionTokens: z.number(),
  peakPromptTokens: z.number(),
});

const result = z.discriminatedUnion("move", [
  z.object({ move: z.literal("survey"), baseline: report.optional(), goal: z.array(z.string()) }),
  z.object({ move: z.literal("rank"), suspects: z.array(suspect) }),
  z.object({
    move: z.literal("propose"),
    attempt: z.string(),
    suspect: z.string(),
    candidates: z.array(candidate),
    /** This kind of attempt has nothing more for this suspect. */
    spent: z.boolean(),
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
    scope: scope.optional(),
    fixed: z.array(z.string()).optional(),
    failures: z.array(failure).optional(),
  }),
  /** Unless the kept edits stand, they were taken back. */
  z.object({ move: z.literal("check"), stands: z.boolean() }),
  /** The suspect's file changed under the run. */
  z.object({ move: z.literal("stale") }),
  z.object({ move: z.literal("steer"), message: z.string() }),
  /** What the run knew of the tests is void: it has another test command, or starts again after failing. */
  z.object({ move: z.literal("retest") }),
  /** Holds the cost of a step that was cut short. */
  z.object({ move: z.literal("interrupt") }),
]);

export const stepSchema = z.object({ result, cost });

export type Suspect = z.infer<typeof suspect>;
export type Candidate = z.infer<typeof candidate>;
export type Cost = z.infer<typeof cost>;
export type Result = z.infer<typeof result>;
export type ResultOf<Move extends Result["move"]> = Extract<Result, { move: Move }>;
export type Step = z.infer<typeof stepSchema>;
