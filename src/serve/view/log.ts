import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { z } from "zod";
import { entrySchema, stepSchema } from "../../memory/log.js";
import { releasedStepReader } from "../../memory/released-steps.js";

const sections = z.record(z.string(), z.number());
const calls = z.array(z.object({ name: z.string(), arguments: z.string() })).optional();
const optional = z.string().optional();
const usage = z.object({ promptTokens: z.number(), cachedTokens: z.number(), completionTokens: z.number() });
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.iso.datetime(), ...shape });

/** The part of a run's events that the page shows. The log may be of another version, so the rest is passed over. */
const eventSchema = z.discriminatedUnion("type", [
  event("start", {
    route: z.string(),
    model: z.string(),
    window: z.number(),
    test: optional,
    pid: z.int().positive().optional(),
  }),
  event("move", { step: z.number(), move: z.string(), suspect: optional, item: optional, call: optional }),
  event("prompt", {
    messages: z.array(z.object({ role: z.string(), content: z.string(), calls })),
    tools: z.array(z.object({ name: z.string(), description: z.string() })).optional(),
    tokens: z.number(),
    window: z.number(),
    sections,
    subAgent: optional,
  }),
  event("reply", { text: z.string(), reasoning: optional, calls, finish: z.string(), usage, subAgent: optional }),
  event("edit", { patch: z.string() }),
  event("tests", {
    scope: z.string(),
    status: z.string(),
    passed: z.number(),
    failed: z.number(),
    seconds: z.number(),
  }),
  event("check", { command: z.string(), passed: z.boolean() }),
  event("notice", { text: z.string() }),
  event("step", {
    step: z.number(),
    result: z
      .preprocess((stored) => releasedStepReader()(stored) ?? stored, entrySchema)
      .optional()
      .catch(undefined),
    cost: stepSchema.shape.cost,
  }),
  event("end", { report: z.object({ error: optional }) }),
]);

export type Logged = z.infer<typeof eventSchema>;
export type LoggedOf<Type extends Logged["type"]> = Extract<Logged, { type: Type }>;

/** A line of the log, between two byte offsets. One that cannot be read has no event. */
export interface Line {
  start: number;
  end: number;
  event?: Logged;
}

const LINE_START = '{"at":"';

/** The whole lines in a range of the log. A last line that is still being written is left for next time. */
export function readLog(file: string, from: number, to = Infinity): Line[] {
  const bytes = readRange(file, from, to);
  const lines: Line[] = [];
  for (let start = 0, end = bytes.indexOf("\n") + 1; end > 0; start = end, end = bytes.indexOf("\n", end) + 1) {
    lines.push({ start: from + start, end: from + end, event: parse(bytes.toString("utf8", start, end)) });
  }
  return lines;
}

/** A negative `from` counts from the end. A file that does not exist is empty. */
export function readRange(file: string, from: number, to = Infinity): Buffer {
  if (!existsSync(file)) return Buffer.alloc(0);
  const handle = openSync(file, "r");
  try {
    const { size } = fstatSync(handle);
    const start = from < 0 ? Math.max(0, size + from) : from;
    const bytes = Buffer.alloc(Math.max(0, Math.min(size, to) - start));
    return bytes.subarray(0, readSync(handle, bytes, 0, bytes.length, start));
  } finally {
    closeSync(handle);
  }
}

function parse(line: string): Logged | undefined {
  try {
    return eventSchema.safeParse(JSON.parse(line)).data;
  } catch {
    // A resumed run writes its first event straight after the line that a kill tore.
    const start = line.lastIndexOf(LINE_START);
    return start > 0 ? parse(line.slice(start)) : undefined;
  }
}
