import { z } from "zod";

export const CAUSES = ["wrong place", "unusable reply", "wrong fix", "only fits the tests", "out of time"] as const;

/** What became of one task. src/lab/README.md defines each field. It is stored: add fields as optional. */
export const rowSchema = z.object({
  id: z.string(),
  rung: z.number().optional(),
  language: z.string().optional(),
  kind: z.string().optional(),
  /** Null if its tests cannot run here, which `unjudged` then explains. */
  solved: z.boolean().nullable(),
  unjudged: z.string().optional(),
  restored: z.boolean().nullable(),
  disputed: z.boolean(),
  cause: z.enum(CAUSES).optional(),
  status: z.string(),
  timedOut: z.boolean(),
  tokens: z.number(),
  seconds: z.number(),
  modelCalls: z.number(),
  actions: z.number(),
  usefulActions: z.number(),
  model: z.string(),
  window: z.number(),
  /** Where the run's files are, inside the out folder. */
  folder: z.string(),
});

export type Row = z.infer<typeof rowSchema>;
export type Cause = (typeof CAUSES)[number];

/** A task that could not be tried. It says nothing about the agent, so it is neither stored nor counted. */
export interface Mishap {
  id: string;
  error: string;
  lostModel: boolean;
}
