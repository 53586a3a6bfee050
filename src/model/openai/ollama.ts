import { loadedWindow } from "../ollama/loaded.js";
import { effortSwitch, type Recognise } from "./dialect.js";

/** Ollama's `/v1`. The `ollama/` backend does better, but this address is the one that many guides give. */
export const recognise: Recognise = async ({ server, model }, signal) => {
  const window = await loadedWindow(server, model, signal);
  return window ? { window, fields: effortSwitch } : undefined;
};
