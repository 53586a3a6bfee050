import { z } from "zod";

const count = z.number().int().positive();

const hookSchema = z.strictObject({
  when: z.enum(["before", "after"]),
  /** The verbs that it is for. The default is all. */
  actions: z.array(z.string()).optional(),
  command: z.string().trim().min(1),
  /** After an action, what the command prints stands in for the output. Otherwise it is added. */
  replace: z.boolean().optional(),
});

/** Every setting. Its name is also its key in `keyhole.json` and, as `KEYHOLE_BASE_URL`, its variable. */
export const settingsSchema = z.strictObject({
  model: z.string().min(1).optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  apiKey: z.string().min(1).optional(),
  window: count.optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().gt(0).max(1).optional(),
  topK: count.optional(),
  seed: z.number().int().nonnegative().optional(),
  thinking: z.boolean().default(false),
  /** Seconds to wait for a server that is loading, or silent while it reads a prompt. */
  modelTimeout: z.number().positive().default(1800),
  test: z.string().trim().min(1).optional(),
  testTimeout: z.number().positive().default(600),
  maxSteps: count.default(300),
  lead: z.enum(["auto", "harness", "model"]).default("auto"),
  route: z.enum(["auto", "fix", "feature", "refactor", "tests", "explain"]).default("auto"),
  /** How many sub-agents may ask a server at once. */
  parallel: count.default(1),
  /** The beginnings of the commands that a model may run unasked. */
  allow: z.array(z.string().trim().min(1)).default([]),
  hooks: z.array(hookSchema).default([]),
  reset: z.enum(["budget", "step"]).default("budget"),
  embedder: z.string().min(1).optional(),
  embedderUrl: z.url({ protocol: /^https?$/ }).optional(),
  /** A file of ranker weights, to use in place of those that ship. */
  ranker: z.string().min(1).optional(),
  policy: z.string().min(1).default("verifier"),
});

export type Settings = z.infer<typeof settingsSchema>;
