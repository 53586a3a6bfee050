import { z } from "zod";
import type { Server } from "../server.js";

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
