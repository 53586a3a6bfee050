import { z } from "zod";
import { costSchema } from "./cost.js";

// A run's log. Every prompt, report and page is computed from it. It is user data: add fields as optional.

const words = z.array(z.string());
const sections = z.record(z.string(), z.number());
const failure = z.object({
  test: z.string(),
  message: z.string(),
  frames: z.array(z.object({ path: z.string(), line: z.number() })),
});

/** Some lines, placed by the symbol that they follow the start of, so that they are found again after edits. */
const passage = z.object({
  path: z.string(),
  symbol: z.string(),
  offset: z.number(),
  count: z.number(),
  /** Where they started at the time. */
  line: z.number(),
  /** How they came up. `frame` is a line of a stack, and `ranked` the ranker's choice. */
  by: z.enum(["edit", "read", "match", "frame", "ranked"]),
});

const call = z.object({
  id: z.string(),
  name: z.string(),
  /** JSON as the model wrote it, which may not parse. */
  arguments: z.string(),
});

/** What an episode leaves for those after it. */
const handoff = z.object({ goal: z.string(), done: words, learned: words, tried: words, next: z.string() });

/** What an entry put before the model. `hashes` are of whole files, to tell later whether its copy is current. */
const sight = { passages: z.array(passage).optional(), hashes: z.record(z.string(), z.string()).optional() };

export const entrySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("user"), text: z.string() }),
  z.object({
    type: z.literal("reply"),
    text: z.string(),
    reasoning: z.string().optional(),
    calls: z.array(call),
    /** Where the calls stand: in the protocol's own field, or as action lines in `text`. */
    encoding: z.enum(["native", "text"]),
    /** Present if the model ends its turn with this reply, once the calls have succeeded. */
    answer: z.string().optional(),
    /** What the model is told of a reply that could not be acted on. */
    slip: z.string().optional(),
  }),
  z.object({
    type: z.literal("result"),
    callId: z.string(),
    /** The call as an action line. */
    verb: z.string(),
    argument: z.string(),
    /** As the model is shown it. */
    text: z.string(),
    /** The same without the code that it shows, for a prompt that holds that code anyway. */
    gist: z.string().optional(),
    isError: z.boolean().optional(),
    /** Of the call and its whole output. Two results with the same one say the same. */
    fingerprint: z.string(),
    changed: words.optional(),
    failures: z.array(failure).optional(),
    plan: z.array(z.object({ text: z.string(), done: z.boolean() })).optional(),
    skill: z.string().optional(),
    ...sight,
  }),
  /** The harness's own word to the model. */
  z.object({ type: z.literal("note"), text: z.string(), ...sight }),
  /** The gate's. With an `objection`, which the model is shown, the run goes on. */
  z.object({
    type: z.literal("verdict"),
    status: z.enum(["verified", "unverified", "answered", "stopped", "failed"]),
    route: z.string().optional(),
    objection: z.string().optional(),
    /** The model's last word. */
    answer: z.string().optional(),
    /** Why the run ended unfinished: a limit, a stall, or an objection that was not met. */
    reason: z.string().optional(),
    failures: z.array(failure).default([]),
    stillFailing: words.default([]),
    proof: z.unknown().optional(),
  }),
  /** Starts an episode, whose first message is `text`, or with no text only ends one. The first has no `handoff`. */
  z.object({
    type: z.literal("reset"),
    text: z.string(),
    sections,
    /** How many of the entries just before it stay in the prompt: the last step, or none. */
    carried: z.number(),
    reason: z.enum(["start", "full", "step", "plan", "asked"]),
    handoff: handoff.optional(),
    /** The ranker's best code, if it was asked, each with its chance of being the place to change. */
    suspects: z.array(passage.extend({ chance: z.number() })).optional(),
    /** The code that was worked on and has no room, best first. */
    dropped: z.array(passage).optional(),
    ...sight,
  }),
  // `proof/` and `repair/` check the shapes of what they keep here.
  z.object({ type: z.literal("baseline"), baseline: z.unknown() }),
  z.object({ type: z.literal("repair"), step: z.unknown() }),
  /** `resume` goes on with a run that had ended. With `isAfresh`, what was known of the tests is void. */
  z.object({ type: z.literal("resume"), isAfresh: z.boolean() }),
  /** Holds the cost of a step that was cut short. */
  z.object({ type: z.literal("interrupt") }),
]);

/** An entry as it is stored, with what making it cost. */
export const stepSchema = z.object({ result: entrySchema, cost: costSchema });

export type LogEntry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends LogEntry["type"]> = Extract<LogEntry, { type: Type }>;
export type Log = readonly LogEntry[];
export type Step = z.infer<typeof stepSchema>;
export type Passage = z.infer<typeof passage>;
export type Handoff = z.infer<typeof handoff>;
export type Plan = NonNullable<EntryOf<"result">["plan"]>;
export type Sight = Pick<EntryOf<"note">, "passages" | "hashes">;

export function entriesOf<Type extends LogEntry["type"]>(log: Log, type: Type): EntryOf<Type>[] {
  return log.filter((entry): entry is EntryOf<Type> => entry.type === type);
}

export function lastOf<Type extends LogEntry["type"]>(log: Log, type: Type): EntryOf<Type> | undefined {
  return log.findLast((entry): entry is EntryOf<Type> => entry.type === type);
}

/** The entries after the last of these types; all, if there is none. */
export function since(log: Log, ...types: LogEntry["type"][]): Log {
  return log.slice(log.findLastIndex(({ type }) => types.includes(type)) + 1);
}

/** What a run knew of its tests before it started afresh is void. */
export function sinceFreshStart(log: Log): Log {
  return log.slice(log.findLastIndex((entry) => entry.type === "resume" && entry.isAfresh) + 1);
}

/** The symbol of a passage, as `path::Qualified.name`. */
export const passageLabel = ({ path, symbol }: Passage) => (symbol === path ? path : `${path}::${symbol}`);

export const planOf = (log: Log): Plan => entriesOf(log, "result").findLast(({ plan }) => plan)?.plan ?? [];

/** The hash of each file as the model last saw it. */
export function hashesSeen(log: Log): Record<string, string> {
  return Object.assign({}, ...log.map((entry) => ("hashes" in entry ? entry.hashes : undefined)));
}
