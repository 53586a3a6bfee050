import { describeModel, loadedWindow } from "../ollama/inspect.js";
import { effortSwitch, type Recognise } from "./dialect.js";

/** Ollama's `/v1`. The `ollama/` backend does better, but this address is the one that many guides give. */
export const recognise: Recognise = async ({ server, model }, signal) => {
  const window = await loadedWindow(server, model, signal);
  if (!window) return undefined;
  const described = await describeModel(server, model, signal).catch(() => undefined);
  return { ...described, window, reasoningField: "reasoning", fields: effortSwitch };
};
