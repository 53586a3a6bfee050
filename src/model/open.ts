import { KeyholeError } from "../errors.js";
import type { Settings } from "../settings/schema.js";
import type { Backend, OpenBackend } from "./backend.js";
import type { Model, ModelHost } from "./model.js";
import { supervise } from "./supervise.js";

const BACKENDS = new Map<string, { served: boolean; load(): Promise<{ open: OpenBackend }> }>([
  ["ollama", { served: true, load: () => import("./ollama/ollama.js") }],
  ["openai", { served: true, load: () => import("./openai/openai.js") }],
  ["copilot", { served: false, load: () => import("./copilot/copilot.js") }],
  ["local", { served: false, load: () => import("./local/local.js") }],
  ["script", { served: false, load: () => import("./script/script.js") }],
]);

/**
 * Opens the model that the settings name; with none named, a running server's coding model, else the best local
 * one. `addresses` replaces the places where servers are looked for.
 */
export async function openModel(settings: Settings, host: ModelHost, addresses?: string[]): Promise<Model> {
  const backend =
    settings.model === undefined
      ? await openUnnamed(settings, host, addresses)
      : await openNamed(settings.model, settings, host, addresses);
  return supervise(backend, settings, host);
}

async function openNamed(model: string, settings: Settings, host: ModelHost, addresses?: string[]): Promise<Backend> {
  const [, kind = "", name = ""] = /^([^/]+)\/(.+)$/s.exec(model) ?? [];
  const backend = BACKENDS.get(kind);
  if (!backend) {
    const kinds = [...BACKENDS.keys()].join(", ");
    const example = `${settings.baseUrl?.includes("/v1") ? "openai" : "ollama"}/${model}`;
    throw new KeyholeError(
      "input",
      `"${model}" is not a model; write KIND/NAME, such as ${example}. KIND is one of ${kinds}.`,
    );
  }
  let { baseUrl } = settings;
  if (backend.served && baseUrl === undefined) {
    const { locateServed } = await import("./choose.js");
    baseUrl = await locateServed(kind, name, host, addresses);
  }
  const { open } = await backend.load();
  return open(name, { ...settings, baseUrl }, host);
}

async function openUnnamed(settings: Settings, host: ModelHost, addresses?: string[]): Promise<Backend> {
  const { chooseServed } = await import("./choose.js");
  const served = await chooseServed(settings, host, addresses);
  if (!served) return (await import("./local/local.js")).openDefault(settings, host);
  const apiKey = settings.baseUrl === undefined ? undefined : settings.apiKey;
  return openNamed(served.model, { ...settings, baseUrl: served.baseUrl, apiKey }, host);
}
