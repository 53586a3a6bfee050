import { z } from "zod";
import { KeyholeError } from "../../errors.js";
import { parametersIn } from "../backend.js";
import { findProfile } from "../profiles/profiles.js";
import { Refusal, type Server } from "../server.js";

const showSchema = z.object({
  capabilities: z.array(z.string()).nullish(),
  template: z.string().optional(),
  renderer: z.string().optional(),
  details: z.object({ family: z.string().optional(), parameter_size: z.string().optional() }).optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
});

const runningSchema = z.object({
  models: z.array(
    z.object({ name: z.string().optional(), model: z.string().optional(), context_length: z.number().optional() }),
  ),
});

/** The window that a model is loaded with, if it is loaded. `/api/show` tells only the most that it could have. */
export async function loadedWindow(server: Server, name: string, signal: AbortSignal): Promise<number | undefined> {
  const running = await server.probe("/api/ps", runningSchema, { signal });
  const plain = (tag = "") => tag.toLowerCase().replace(/:latest$/, "");
  return running?.models.find((one) => plain(one.name ?? one.model) === plain(name))?.context_length || undefined;
}

export async function describeModel(server: Server, name: string, signal: AbortSignal) {
  const shown = await server.json("/api/show", showSchema, { body: { model: name }, signal }).catch((error) => {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    throw new KeyholeError("model", `Ollama at ${server.root} has no model ${name}; run \`ollama pull ${name}\`.`);
  });
  const { capabilities, template, renderer, details, model_info } = shown;
  const trained = Object.entries(model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  return {
    profile: findProfile({ name, architecture: details?.family, template: renderer || template }),
    parameters: parametersIn(details?.parameter_size ?? "") ?? parametersIn(name),
    // Releases that list no capabilities say so only when they are sent tools.
    supportsTools: capabilities?.includes("tools") ?? true,
    canThink: capabilities?.includes("thinking") ?? false,
    trainedWindow: Number(trained) || Infinity,
  };
}
