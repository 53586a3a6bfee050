import { z } from "zod";
import type { Backend, Generation } from "../backend.js";
import type { Patience } from "../patience.js";
import type { Server } from "../server.js";
import type { ReasoningField } from "./messages.js";

export const modelsSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      owned_by: z.string().nullish(),
      /** vLLM's: the weights that it serves under that id, and their window. */
      root: z.string().nullish().catch(undefined),
      max_model_len: z.number().nullish(),
      /** OpenRouter's and Mistral's names for the window. */
      context_length: z.number().nullish().catch(undefined),
      max_context_length: z.number().nullish().catch(undefined),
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
export interface Dialect
  extends Pick<Backend, "window" | "count" | "scorer" | "parameters">,
    Partial<Pick<Backend, "profile" | "supportsTools">> {
  /** Where it reads earlier reasoning, until a reply shows otherwise. */
  reasoningField?: ReasoningField;
  /** More fields for a chat request. */
  fields?(generation: Generation): Record<string, unknown>;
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

/** The switch for thinking on servers that pass nothing on to the template. */
export function effortSwitch({ thinking, effort }: Generation) {
  return { reasoning_effort: thinking === false ? "none" : effort };
}
