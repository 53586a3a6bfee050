import { z } from "zod";
import { ending, report, sections } from "../records.js";

const words = z.array(z.string());
/** The hash of each file, and of each range of lines, as the model was last shown it. */
const seen = z.record(z.string(), z.string());

/** One with `places` is the harness's own: those symbols use code that has changed under them. */
const todo = z.object({ text: z.string(), places: words.optional() });

/** A symbol that used a name which has since gone. */
const orphan = z.object({ user: z.string(), name: z.string() });

const handoff = z.object({ goal: z.string(), done: z.string(), learned: words, tried: z.string(), next: z.string() });

/** What actions do to a run, besides answering. */
const effects = z.object({
  seen: seen.optional(),
  /** Code that was read, and code that was changed, as `open` takes it. */
  opened: words.optional(),
  edited: words.optional(),
  orphans: z.array(orphan).optional(),
  skills: words.optional(),
  plan: words.optional(),
  todos: z.array(todo).optional(),
  ticks: z.array(z.number()).optional(),
  /** The model's word that the work at hand is finished. */
  claim: z.string().optional(),
});

export const MODEL_RESULTS = [
  z.object({
    move: z.literal("explore"),
    /** The first prompt of an episode. Each later one is the results of the reply before it. */
    brief: z.object({ text: z.string(), sections, seen, best: z.string().optional() }).optional(),
    /** Absent if the episode has no room for another. */
    reply: z.object({ text: z.string(), cutOff: z.boolean() }).optional(),
  }),
  effects.extend({
    move: z.literal("act"),
    results: z.string(),
    /** A line for each action. None, if the reply held none that could be read. */
    log: words,
    /** The hashes of the useful actions. */
    useful: words,
  }),
  z.object({ move: z.literal("review"), items: words }),
  z.object({
    move: z.literal("verify"),
    results: z.string(),
    /** Absent if the item was sent back. */
    finished: z.object({ handoff, mark: z.number() }).optional(),
  }),
  z.object({ move: z.literal("handOff"), handoff, by: z.enum(["model", "harness"]) }),
  z.object({
    move: z.literal("prove"),
    verdict: z.union([z.object({ status: ending }), z.object({ objection: z.string() })]),
    tests: report.optional(),
  }),
  z.object({ move: z.literal("conclude"), status: ending, tookBack: z.boolean() }),
] as const;

export type ModelResult = z.infer<(typeof MODEL_RESULTS)[number]>;
export type Effects = z.infer<typeof effects>;
export type Handoff = z.infer<typeof handoff>;
export type Orphan = z.infer<typeof orphan>;
export type Seen = z.infer<typeof seen>;
export type Todo = z.infer<typeof todo>;
