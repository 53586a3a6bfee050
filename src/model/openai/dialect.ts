import { z } from "zod";
import type { Backend } from "../backend.js";
import type { Patience } from "../patience.js";
import type { Server } from "../server.js";

export const modelsSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      owned_by: z.string().nullish(),
      max_model_len: z.number().nullish(),
      meta: z.object({ n_params: z.number().optional() }).nullish(),
    }),
  ),
});

export interface Target {
  server: Server;
  model: string;
  /** The model's entry in `/v1/models`, if it has one. */
  listed: z.infer<typeof modelsSchema>["data"][number] | undefined;
  wantedWindow: number | undefined;
  patiently: Patience;
}

/** What one kind of server offers beyond the common protocol. */
export interface Dialect extends Pick<Backend, "window" | "count" | "scorer"> {
  /** More fields for a chat request. */
  fields?(thinking: boolean): Record<string, unknown>;
}

/** Undefined if the server is of another kind. Servers are told apart by what they answer, not by version. */
export type Recognise = (target: Target, signal: AbortSignal) => Promise<Dialect | undefined>;

export function post<T>(
  target: Target,
  path: string,
  schema: z.ZodType<T>,
  fields: object,
  signal?: AbortSignal,
): Promise<T> {
  const body = { model: target.model, ...fields };
  return target.patiently((inner) => target.server.json(path, schema, { body, signal: inner }), signal);
}

/** Model families name the switch differently, and a template ignores the name that it does not know. */
export function thinkingSwitch(thinking: boolean) {
  return { chat_template_kwargs: { enable_thinking: thinking, thinking } };
}

/** The other switch, for servers that pass nothing on to the template. */
export function effortSwitch(thinking: boolean) {
  return thinking ? {} : { reasoning_effort: "none" };
}
