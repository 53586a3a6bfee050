import { z } from "zod";
import { parametersIn } from "../backend.js";
import { findProfile } from "../profiles/profiles.js";
import { type Dialect, effortSwitch, type Recognise, type Target } from "./dialect.js";

const modelsSchema = z.object({
  models: z.array(
    z.object({
      key: z.string().optional(),
      architecture: z.string().nullish(),
      params_string: z.string().nullish(),
      capabilities: z.object({ trained_for_tool_use: z.boolean().optional() }).nullish(),
      max_context_length: z.number().optional(),
      loaded_instances: z.array(
        z.object({ id: z.string().optional(), config: z.object({ context_length: z.number() }) }),
      ),
    }),
  ),
});

const olderModelsSchema = z.object({
  data: z.array(z.object({ id: z.string(), loaded_context_length: z.number().optional() })),
});

/** LM Studio may cut a prompt silently and cannot count one, so knowing its window matters most here. */
export const recognise: Recognise = async (target, signal) => {
  const found = (await askCurrent(target, signal)) ?? (await askOlder(target, signal));
  return found && { ...found, fields: effortSwitch };
};

async function askCurrent({ server, model, wantedWindow }: Target, signal: AbortSignal): Promise<Dialect | undefined> {
  const look = async () => {
    const models = (await server.probe("/api/v1/models", modelsSchema, { signal }))?.models ?? [];
    const entry = models.find(({ key, loaded_instances }) =>
      [key, ...loaded_instances.map(({ id }) => id)].includes(model),
    );
    const instance = entry?.loaded_instances.find(({ id }) => id === model) ?? entry?.loaded_instances[0];
    return { entry, window: instance?.config.context_length };
  };
  let { entry, window } = await look();
  if (entry && !window) {
    // Left to load on the first request, it would choose a window that we could not know beforehand.
    const size = wantedWindow && Math.min(wantedWindow, entry.max_context_length ?? Infinity);
    await server.probe("/api/v1/models/load", z.unknown(), { body: { model, context_length: size }, signal });
    ({ window } = await look());
  }
  if (!entry || !window) return undefined;
  return {
    window,
    profile: findProfile({ name: entry.key ?? model, architecture: entry.architecture ?? undefined }),
    parameters: parametersIn(entry.params_string ?? ""),
    supportsTools: entry.capabilities?.trained_for_tool_use,
  };
}

async function askOlder({ server, model }: Target, signal: AbortSignal): Promise<Dialect | undefined> {
  const models = await server.probe("/api/v0/models", olderModelsSchema, { signal });
  const window = models?.data.find(({ id }) => id === model)?.loaded_context_length;
  return window ? { window } : undefined;
}
