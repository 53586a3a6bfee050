import { z } from "zod";
import { costSchema } from "../memory/cost.js";
import { HARNESS_RESULTS } from "./harness-led/steps.js";
import { MODEL_RESULTS } from "./model-led/steps.js";
import { report } from "./records.js";

// What a run stores in memory.db, one result for each step. Add fields as optional: old runs must still open.

const result = z.discriminatedUnion("move", [
  z.object({
    move: z.literal("survey"),
    baseline: report.optional(),
    goal: z.array(z.string()),
    /** Stands in for tests where there are none. */
    check: z.object({ command: z.string(), complaints: z.array(z.string()) }).optional(),
  }),
  ...HARNESS_RESULTS,
  ...MODEL_RESULTS,
  /** A lead has stalled, and the other takes over from the journal's `mark`. */
  z.object({ move: z.literal("relieve"), stalled: z.enum(["harness", "model"]), mark: z.number() }),
  z.object({ move: z.literal("steer"), message: z.string() }),
  /** What the run knew of the tests is void: it has another test command, or starts again after failing. */
  z.object({ move: z.literal("retest") }),
  /** A run that had given up is resumed. */
  z.object({ move: z.literal("reopen") }),
  /** Holds the cost of a step that was cut short. */
  z.object({ move: z.literal("interrupt") }),
]);

export const stepSchema = z.object({ result, cost: costSchema });

export type Result = z.infer<typeof result>;
export type ResultOf<Move extends Result["move"]> = Extract<Result, { move: Move }>;
export type Step = z.infer<typeof stepSchema>;
