import { z } from "zod";
import { ROOMY_WINDOW } from "../backend.js";
import { effortSwitch, type Recognise, type Target } from "./dialect.js";

const modelsSchema = z.object({
  models: z.array(
    z.object({
      key: z.string().optional(),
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
  const window = (await currentWindow(target, signal)) ?? (await olderWindow(target, signal));
  return window ? { window, fields: effortSwitch } : undefined;
};

async function currentWindow({ server, model, wantedWindow }: Target, signal: AbortSignal) {
  const look = async () => {
    const models = (await server.probe("/api/v1/models", modelsSchema, { signal }))?.models ?? [];
    const entry = models.find(({ key }) => key === model);
    const named = models.flatMap(({ loaded_instances }) => loaded_instances).find(({ id }) => id === model);
    return { entry, window: (named ?? entry?.loaded_instances[0])?.config.context_length };
  };
  const { entry, window } = await look();
  if (window || !entry) return window;
  // Left to load on the first request, it would choose a window that we could not know beforehand.
  const size = Math.min(wantedWindow ?? ROOMY_WINDOW, entry.max_context_length ?? Infinity);
  await server.probe("/api/v1/models/load", z.unknown(), { body: { model, context_length: size }, signal });
  return (await look()).window;
}

async function olderWindow({ server, model }: Target, signal: AbortSignal) {
  const models = await server.probe("/api/v0/models", olderModelsSchema, { signal });
  return models?.data.find(({ id }) => id === model)?.loaded_context_length;
}
