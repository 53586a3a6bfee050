import { KeyholeError } from "../errors.js";
import type { Settings } from "../settings/schema.js";
import type { OpenBackend } from "./backend.js";
import type { Model, ModelHost } from "./model.js";
import { supervise } from "./supervise.js";

const BACKENDS = new Map<string, () => Promise<{ open: OpenBackend }>>([
  ["local", () => import("./local/local.js")],
  ["script", () => import("./script/script.js")],
]);

export async function openModel(settings: Settings, host: ModelHost): Promise<Model> {
  if (settings.model === undefined) throw new KeyholeError("model", "No model is named; pass --model KIND/NAME.");
  const [, kind = "", name = ""] = /^([^/]+)\/(.+)$/s.exec(settings.model) ?? [];
  const load = BACKENDS.get(kind);
  if (!load) {
    const kinds = [...BACKENDS.keys()].join(", ");
    throw new KeyholeError(
      "input",
      `"${settings.model}" is not a model; write KIND/NAME, where KIND is one of ${kinds}.`,
    );
  }
  return supervise(await (await load()).open(name, settings, host), settings, host);
}
