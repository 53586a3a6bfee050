import { KeyholeError } from "../../errors.js";
import type { OpenBackend } from "../backend.js";
import { open as openServer } from "../openai/openai.js";
import { createChat } from "./chat.js";
import { loadSdk } from "./runtime.js";

/** The GitHub Copilot SDK over the user's own OpenAI-compatible server, which also gives the window and the counts. */
export const open: OpenBackend = async (model, settings, host) => {
  if (settings.baseUrl === undefined) {
    const advice = "pass --base-url, such as http://localhost:8080/v1";
    throw new KeyholeError("model", `copilot/${model} needs your own OpenAI-compatible server; ${advice}.`);
  }
  const sdk = await loadSdk();
  const served = await openServer(model, settings, host);
  const chat = createChat(sdk, { model, baseUrl: served.baseUrl ?? settings.baseUrl, generate: served.generate });
  return { ...served, id: `copilot/${model}`, scorer: undefined, takesTurns: true, ...chat };
};
