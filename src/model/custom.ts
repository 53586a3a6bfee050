import { KeyholeError, messageOf } from "../errors.js";
import { type Backend, capWindow, type Generation, wholeCall } from "./backend.js";
import type { ModelSource, Scorer, ToolCall } from "./model.js";
import { findProfile } from "./profiles/profiles.js";
import { supervise } from "./supervise.js";

/** The least that Keyhole needs of a model that it has no backend for. */
export interface CustomModel {
  name: string;
  /** Tokens of prompt plus reply. */
  window: number;
  /** In billions. It decides who leads a fix. */
  parameters?: number;
  /** With this, requests carry `tools`, and their messages carry calls and results. */
  supportsTools?: boolean;
  /** The reply, whole or in pieces. A piece is some text, or one whole call with its arguments as JSON. */
  reply(request: Generation): Promise<string> | AsyncIterable<string | Omit<ToolCall, "id">>;
  /** With token probabilities, line repair can be used. */
  scorer?: Scorer;
}

/** For a run's `model` option. Counting, reasoning tags, repetition and deadlines are handled as for any other model. */
export function customModel(model: CustomModel): ModelSource {
  const { name, window, parameters, supportsTools = false, reply, scorer } = model;
  const generate: Backend["generate"] = async function* (request) {
    try {
      const answer = await reply(request);
      let calls = 0;
      for await (const piece of typeof answer === "string" ? [answer] : answer) {
        if (typeof piece === "string") yield { type: "text", text: piece };
        else yield* wholeCall(calls++, piece.name, piece.arguments);
      }
    } catch (cause) {
      request.signal.throwIfAborted();
      throw new KeyholeError("model", `The model ${name} failed: ${messageOf(cause)}`, { cause });
    }
    yield { type: "finish", finish: "stop" };
  };
  return async (settings, host) => {
    const backend = {
      id: `custom/${name}`,
      window: capWindow(settings.window, window, host),
      parameters,
      profile: findProfile({ name }),
      supportsTools,
      scorer,
      generate,
    };
    return supervise(backend, settings, host);
  };
}
