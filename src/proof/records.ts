import { z } from "zod";

// What the gate stores in a run's log. Add fields as optional: old runs must still open.

const names = z.array(z.string());

export const scopeSchema = z.enum(["failing", "reachable", "suite"]);
export const failureSchema = z.object({
  test: z.string(),
  message: z.string(),
  frames: z.array(z.object({ path: z.string(), line: z.number() })),
});

export const baselineSchema = z.object({
  /** The whole suite without the change. Missing if no tests run. */
  baseline: z
    .object({
      status: z.enum(["passed", "failed", "timeout", "error"]),
      scope: scopeSchema,
      failures: z.array(failureSchema),
      passed: names,
      seconds: z.number(),
      command: z.string().optional(),
      passCount: z.number().optional(),
      flaky: names.optional(),
      cached: z.boolean().optional(),
    })
    .optional(),
  goal: names,
  check: z.object({ command: z.string(), complaints: names }).optional(),
  /** Lines that `repair` guessed, and that do no better than no line at all. An empty one stands for a deletion. */
  guesses: z.array(z.object({ path: z.string(), text: z.string() })).optional(),
});

export const proofSchema = z.object({
  /** What makes the run `verified`, if it is. */
  by: z.enum(["tests", "rename", "refactor", "new-tests"]).optional(),
  /** The tests that fail without the source change and pass with it; for `new-tests`, the tests that were written. */
  tests: names,
  /** The commands that were run and found nothing new, and how many tests passed in them. */
  ran: names,
  passed: z.number(),
  /** Existing tests, fixtures and runner settings that changed. They prove nothing. */
  altered: names,
  /** Changed lines, as `path:line`, that none of the traced tests executed. */
  unexecuted: names,
  /** Test files that reach the change, and that the given test command does not run. */
  leftOut: names,
  /** Why the run is not `verified`, and what could not be checked. */
  missing: names,
});

export const verdictSchema = z.object({
  /** How the run ends, if it ends now. */
  status: z.enum(["verified", "unverified", "answered", "stopped", "failed"]),
  route: z.enum(["fix", "feature", "refactor", "tests", "explain"]),
  /** What is wrong, in words for the user. */
  why: z.string().optional(),
  /** Something that the model can mend. It should hear this, and go on. */
  objection: z.string().optional(),
  /** The failures behind the objection. */
  failures: z.array(failureSchema),
  stillFailing: names,
  proof: proofSchema.optional(),
});

export type Baseline = z.infer<typeof baselineSchema>;
export type Proof = z.infer<typeof proofSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
