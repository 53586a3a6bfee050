import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { stepSchema } from "../memory/log.js";
import { releasedStepReader } from "../memory/released-steps.js";

const calls = z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional();
const said = { content: z.string(), reasoning: z.string().optional(), calls };
const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), content: z.string() }),
  z.object({ role: z.literal("assistant"), ...said }),
  z.object({ role: z.literal("tool"), callId: z.string(), name: z.string(), content: z.string() }),
]);
const tool = z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) });

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("move"), move: z.string(), suspect: z.string().optional() }),
  z.object({
    type: z.literal("prompt"),
    messages: z.array(message),
    tools: z.array(tool).optional(),
    subAgent: z.string().optional(),
  }),
  z.object({ type: z.literal("reply"), text: z.string(), reasoning: said.reasoning, subAgent: z.string().optional() }),
  z.object({ type: z.literal("edit"), patch: z.string() }),
  stepSchema.extend({ type: z.literal("step") }),
]);

export type LoggedEvent = z.infer<typeof eventSchema>;

/** The events of a run's log that the lab reads. A line that a kill cut short is left out. */
export function readRunEvents(file: string): LoggedEvent[] {
  if (!existsSync(file)) return [];
  const readReleased = releasedStepReader();
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        const event = JSON.parse(line);
        return eventSchema.safeParse({ ...event, result: readReleased(event.result) ?? event.result }).data ?? [];
      } catch {
        return [];
      }
    });
}
